#include "channel/receiver.h"

#include <fmt/core.h>

#include "channel/cluster/senders.h"
#include "channel/undeliverable.h"

namespace tenace::mca {
namespace {

// So that empty messages and bare requests count towards the limit too.
constexpr size_t kOrderOverheadBytes = 512;

bool is_worth_retrying(Reason reason) {
  return reason == MQRC_Q_FULL || reason == MQRC_PUT_INHIBITED || reason == MQRC_CLUSTER_PUT_INHIBITED ||
         reason == MQRC_Q_SPACE_NOT_AVAILABLE;
}

}  // namespace

Receiver::Receiver(const ChannelServices& services, SessionSetup setup)
    : Session(services, std::move(setup)), retry_alarm_(services.host.make_alarm()) {}

void Receiver::on_wind_down(StatusCode why) {
  if (progress_.state != MQCHS_RUNNING) return abort(why);
  line_->send_status(kRequestCloseFlag, {.code = why});
}

Status Receiver::on_segment(const Segment& segment) {
  const SegmentHeader& header = segment.header;
  if (header.type == SegmentType::kMessageData) return on_message_segment(segment);
  if (header.type == SegmentType::kClusterNote) return on_cluster_note(segment);
  if (joiner_.joining()) return unexpected(segment);
  if (header.type == SegmentType::kResync) {
    enqueue({Order::kResynchronise});
  } else if (header.type == SegmentType::kReset) {
    TENACE_ASSIGN(const uint32_t next, read_reset(segment));
    enqueue({Order::kReset, {header.luwid, next - 1}});
  } else if (header.type == SegmentType::kStatus && header.has(kCloseFlag)) {
    TENACE_ASSIGN(const StatusData status, read_status(segment));
    on_partner_closed(segment, status);
  } else if (header.type == SegmentType::kStatus && header.has(kConfirmFlag)) {
    enqueue({Order::kConfirm, {header.luwid}});
  } else {
    return unexpected(segment);
  }
  return {};
}

Status Receiver::on_message_segment(const Segment& segment) {
  TENACE_ASSIGN(const std::optional<ChannelMessage> joined,
                joiner_.add(segment, agreement_.max_message_bytes));
  if (!joined) return {};
  TENACE_ASSIGN(Transmission message, decode_transmission(joined->transmission));
  if (message.md.Persistence != MQPER_PERSISTENT && message.md.Persistence != MQPER_NOT_PERSISTENT) {
    return protocol_error(fmt::format("a message has Persistence {}, but only its first put may decide that",
                                      message.md.Persistence));
  }
  enqueue({Order::kDeliver, {joined->luwid, joined->sequence}, std::move(message)});
  return {};
}

void Receiver::enqueue(Order order) {
  undelivered_bytes_ += kOrderOverheadBytes + order.message.body.size();
  orders_.push_back(std::move(order));
  advance();
}

void Receiver::advance() {
  while (!busy_ && !orders_.empty() && connection_ != 0) {
    busy_ = true;
    if (const Status status = start(orders_.front()); !status.ok()) {
      return fail(StatusCode::kProtocolError, "AMQ9504", "protocol error: " + status.error().text);
    }
  }
  if (orders_.empty()) progress_.substate = MQCHSSTATE_RECEIVING;
  line_->pause_reading(undelivered_bytes_ > kMaxUndeliveredChannelBytes || line_->congested());
}

void Receiver::complete_order() {
  undelivered_bytes_ -= kOrderOverheadBytes + orders_.front().message.body.size();
  orders_.pop_front();
  busy_ = false;
}

Status Receiver::start(const Order& order) {
  if (order.kind == Order::kResynchronise) {
    resynchronise();
  } else if (!synchronised_) {
    return protocol_error("the sender did not resynchronise first");
  } else if (given_back_ && (order.kind != Order::kDeliver || is_transactional(order.message))) {
    complete_order();
  } else if (order.kind == Order::kReset) {
    if (progress_.current_messages > 0) return protocol_error("a reset came in the middle of a batch");
    reset(order.mark);
  } else if (progress_.current_messages > 0 && !given_back_ && order.mark.luwid != progress_.current.luwid) {
    return protocol_error("a batch began before the last one was confirmed");
  } else if (order.kind == Order::kConfirm) {
    if (progress_.current_messages == 0) return protocol_error("an empty batch was to be confirmed");
    confirm();
  } else {
    if (!given_back_) TENACE_TRY(admit_to_batch(order.mark, order.message.body.size()));
    deliver(definition_.number(MQIACH_MR_COUNT));
  }
  return {};
}

Status Receiver::admit_to_batch(const BatchMark& mark, size_t bytes) {
  const uint32_t expected = next_sequence(progress_.current.sequence, agreement_.sequence_wrap);
  if (mark.sequence != expected) {
    return protocol_error(fmt::format("message number {} came in place of {}", mark.sequence, expected));
  }
  if (progress_.current_messages >= agreement_.batch_size) {
    return protocol_error(
        fmt::format("a batch is longer than the agreed {} messages", agreement_.batch_size));
  }
  progress_.current = mark;
  count_message(sizeof(MQXQH) + bytes);
  return {};
}

void Receiver::resynchronise() {
  progress_.substate = MQCHSSTATE_RESYNCHING;
  engine_.backout(connection_, then([] {}));
  SyncRecord own = record();
  own.partner_id = agreement_.partner_id;
  own.address = line_->peer().remote.host;
  if (own.reset_to != 0 && !synchronised_) {
    own.last.sequence = std::exchange(own.reset_to, 0) - 1;
    own.was_reset = true;
  }
  // The answer settles the sender's doubt, so it waits until every earlier commit is durable.
  engine_.save_channel_state(change_to(own), then([this, own] {
                               std::string answer;
                               append_resync(answer, {own.last.luwid, own.last.sequence, own.was_reset});
                               line_->send(std::move(answer));
                               run_from(own.last);
                             }));
}

void Receiver::reset(const BatchMark& mark) {
  SyncRecord own = record();
  own.last = mark;
  own.was_reset = false;
  engine_.save_channel_state(change_to(own), then([this, mark] {
                               line_->send_status(kAcceptedFlag, {}, mark.luwid);
                               run_from(mark);
                             }));
}

void Receiver::run_from(const BatchMark& last) {
  synchronised_ = true;
  given_back_ = false;
  batch_ = {};
  progress_.state = MQCHS_RUNNING;
  progress_.current = last;
  progress_.current_messages = 0;
  complete_order();
  advance();
}

// The next batch's puts need not wait for this one's sync.
void Receiver::confirm() {
  const Batch batch = std::exchange(batch_, {});
  const auto answer = [this, batch, luwid = progress_.current.luwid, messages = progress_.current_messages] {
    count_batch(messages);
    line_->send_status(batch.used_dead_letter_queue ? kAcceptedFlag | kDeadLetterFlag : kAcceptedFlag, {},
                       luwid);
  };
  progress_.current_messages = 0;
  complete_order();
  if (batch.transactional == 0) return answer();
  SyncRecord own = record();
  own.last = progress_.current;
  own.was_reset = false;
  engine_.commit(connection_, change_to(own), then(answer));
}

void Receiver::deliver(int32_t retries_left) {
  const Transmission& message = orders_.front().message;
  const bool transactional = is_transactional(message);
  progress_.state = MQCHS_RUNNING;
  progress_.substate = MQCHSSTATE_IN_MQPUT;
  passage_ = Passage::of(services_, definition_, agreement_.partner, message);
  if (const std::optional<Error> refusal = passage_ ? passage_->refusal() : std::nullopt) {
    // From the alarm, because a discard with no report is over at once.
    return retry_alarm_->start(0, [this, refusal] {
      if (connection_ != 0) on_put_failed(*refusal, 0);
    });
  }
  const std::optional<Transmission> traced = passage_ ? std::optional(passage_->pass_on()) : std::nullopt;
  const Transmission& onward = traced ? *traced : message;
  PutRequest put = passing_on(onward.md, onward.body, persistence_of(message), transactional);
  put.may_take_turns = true;
  engine_.put1(connection_,
               {.name = message.queue,
                .queue_manager = message.queue_manager,
                .from_cluster = is_cluster_receiver(definition_)},
               put, [this, transactional, retries_left](const PutReply& reply) {
                 if (reply.outcome.failed()) return on_put_failed(reply.outcome, retries_left);
                 report_passage();
                 batch_.transactional += transactional ? 1 : 0;
                 batch_.holds_room = batch_.holds_room || transactional;
                 complete_order();
                 advance();
               });
}

void Receiver::on_put_failed(const Outcome& outcome, int32_t retries_left) {
  const Transmission& message = orders_.front().message;
  const bool transactional = is_transactional(message);
  const StatusData shorter_batch{.code = StatusCode::kBatchFailure, .value = batch_.transactional};
  if (is_worth_retrying(outcome.reason) && retries_left > 0) {
    ++tally_.put_retries;
    // Nobody can make room on a queue that this batch has filled, until the batch is committed.
    if (transactional && batch_.holds_room) return give_back(shorter_batch);
    progress_.state = MQCHS_PAUSED;
    return retry_alarm_->start(definition_.number(MQIACH_MR_INTERVAL), [this, retries_left] {
      if (connection_ != 0) deliver(retries_left - 1);
    });
  }
  dispose(services_, connection_, definition_,
          {message, persistence_of(message), {outcome.reason, outcome.text}, transactional, principal_},
          [this, transactional, shorter_batch, reason = outcome.reason](const Result<Disposal>& disposal) {
            if (disposal.ok()) {
              if (passage_) passage_->set_aside(reason, *disposal == Disposal::kDiscarded);
              report_passage();
              batch_.transactional += transactional ? 1 : 0;
              if (*disposal == Disposal::kDeadLettered) batch_.used_dead_letter_queue = true;
              complete_order();
              advance();
            } else if (is_passing(disposal.reason())) {
              fail(StatusCode::kQueueManagerUnavailable, "AMQ9511", disposal.error().text);
            } else if (batch_.transactional > 0) {
              give_back(shorter_batch);  // The messages before this one get through first.
            } else {
              give_back({.code = StatusCode::kCannotStore, .text = disposal.error().text});
            }
          });
}

void Receiver::report_passage() {
  if (!passage_) return;
  const Transmission& message = orders_.front().message;
  passage_->report(connection_, persistence_of(message), is_transactional(message), principal_);
  passage_.reset();
}

void Receiver::give_back(const StatusData& status) {
  given_back_ = true;
  batch_ = {};
  engine_.backout(connection_, then([] {}));
  line_->send_status(kErrorFlag, status);
  complete_order();
  advance();
}

bool Receiver::is_transactional(const Transmission& message) const {
  return message.md.Persistence == MQPER_PERSISTENT || !agreement_.fast;
}

ResolvedPersistence Receiver::persistence_of(const Transmission& message) const {
  return {static_cast<Persistence>(message.md.Persistence), Decider::kChannel, definition_.name()};
}

}  // namespace tenace::mca
