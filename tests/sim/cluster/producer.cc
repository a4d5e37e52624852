#include "sim/cluster/producer.h"

#include "base/text.h"

namespace tenace::sim::cluster {

void Producer::start() {
  connection_ = *engine_.connect({.principal = {.owner = true}});
  if (plan_.target.options == 0) return put_next();
  engine_.open(connection_, plan_.target, [self = shared_from_this()](const OpenReply& reply) {
    self->handle_ = reply.handle;
    reply.outcome.failed() ? self->finish() : self->put_next();
  });
}

void Producer::put_next() {
  if (destinations_.size() == plan_.messages) return finish();
  const bool is_group = (plan_.target.options & MQOO_BIND_ON_GROUP) != 0;
  if (stream_ == 0 && (is_group || (plan_.target.options & MQOO_BIND_ON_OPEN) != 0))
    stream_ = ledger_.size() + 1;
  const size_t number = ledger_.add({.sender = plan_.sender,
                                     .queue = plan_.arrives_on,
                                     .member = plan_.target.queue_manager,
                                     .to_everyone = plan_.target.object_type == MQOT_TOPIC,
                                     .wants_report = plan_.wants_reports,
                                     .stream = stream_});
  PutRequest put{.options = plan_.syncpoint ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT,
                 .body = SharedBytes(std::to_string(number)),
                 .may_take_turns = true};
  put.md.Persistence = plan_.persistence;
  if (plan_.wants_reports) {
    put.md.Report = MQRO_COA_WITH_FULL_DATA;
    set_field(put.md.ReplyToQ, "REPORTS");
  }
  if (is_group) {
    put.options |= MQPMO_LOGICAL_ORDER;
    put.md.MsgFlags = destinations_.size() + 1 == plan_.messages ? MQMF_LAST_MSG_IN_GROUP : MQMF_MSG_IN_GROUP;
  }
  PutDone done = [self = shared_from_this(), number](const PutReply& reply) { self->on_put(number, reply); };
  if (handle_ == 0) return engine_.put1(connection_, plan_.target, put, std::move(done));
  engine_.put(connection_, handle_, put, std::move(done));
}

void Producer::on_put(size_t number, const PutReply& reply) {
  Ledger::Letter& letter = ledger_.letter(number);
  if (reply.outcome.failed()) {
    letter.fate = Ledger::Letter::kRefused;
    return finish();
  }
  letter.persistent = reply.persistence.persistent();
  if (stream_ != 0) letter.member = reply.resolved_queue_manager;
  destinations_.push_back(reply.resolved_queue_manager);
  if (plan_.syncpoint) {
    uncommitted_.push_back(number);
  } else {
    letter.fate = Ledger::Letter::kPromised;
  }
  put_next();
}

void Producer::finish() {
  const Done ended = [self = shared_from_this()](const Outcome& outcome) {
    const bool is_committed = !self->plan_.backs_out && outcome.reason != MQRC_BACKED_OUT;
    for (const size_t number : self->uncommitted_)
      self->ledger_.letter(number).fate = is_committed ? Ledger::Letter::kPromised : Ledger::Letter::kRefused;
    self->engine_.disconnect(self->connection_, [self](const Outcome&) { self->is_done_ = true; });
  };
  plan_.backs_out ? engine_.backout(connection_, ended) : engine_.commit(connection_, ended);
}

}  // namespace tenace::sim::cluster
