#include "channel/sender.h"

#include <algorithm>

#include <fmt/core.h>

#include "auth/recorded_principal.h"
#include "base/reason.h"
#include "channel/cluster/senders.h"
#include "channel/outbound.h"
#include "channel/resync.h"

namespace tenace::mca {
namespace {

uint64_t new_luwid(Random& random) { return random.below(UINT64_MAX) + 1; }

}  // namespace

void Sender::on_begin() {
  const std::string& queue = definition_.text(MQCACH_XMIT_Q_NAME);
  if (transmission_queue(engine_.catalog(), definition_) == nullptr) {
    return fail(StatusCode::kChannelUnavailable, "AMQ9531",
                fmt::format("its XMITQ '{}' is not a local queue with USAGE(XMITQ)", queue));
  }
  busy_ = true;
  const int32_t options = is_cluster_sender(definition_) ? MQOO_INPUT_SHARED : MQOO_INPUT_EXCLUSIVE;
  engine_.open(connection_, {.name = queue, .options = options}, [this, queue](OpenReply reply) {
    if (reply.outcome.failed()) {
      return fail(StatusCode::kChannelUnavailable, "AMQ9509",
                  fmt::format("cannot open the transmission queue '{}': {} {}", queue,
                              describe_reason(reply.outcome.reason), reply.outcome.text));
    }
    queue_ = reply.handle;
    busy_ = false;
    advance();
  });
}

void Sender::on_wind_down(StatusCode why) { finish(why, {}); }

Status Sender::on_segment(const Segment& segment) {
  if (segment.header.type == SegmentType::kStatus) return on_status(segment);
  if (segment.header.type == SegmentType::kClusterNote) return on_cluster_note(segment);
  if (segment.header.type != SegmentType::kResync || phase_ != Phase::kResynchronising) {
    return unexpected(segment);
  }
  TENACE_ASSIGN(const ResyncData theirs, read_resync(segment));
  on_resync(theirs);
  return {};
}

Status Sender::on_status(const Segment& segment) {
  TENACE_ASSIGN(const StatusData status, read_status(segment));
  const SegmentHeader& header = segment.header;
  if (header.has(kCloseFlag)) {
    on_partner_closed(segment, status);
  } else if (header.has(kRequestCloseFlag)) {
    finish(status.code, {Ending::kFailure, "AMQ9545", "the partner closed the channel"});
  } else if (status.code == StatusCode::kBatchFailure) {
    rewind(status.value.value_or(1));
  } else if (status.code == StatusCode::kCannotStore) {
    closing_ = {status.code, {Ending::kNeedsOperator, "AMQ9527", status.text}};
    rewind(0);
  } else if (header.has(kAcceptedFlag) && phase_ == Phase::kResetting && header.luwid == reset_.luwid) {
    on_reset_accepted();
  } else if (header.has(kAcceptedFlag) && unconfirmed_ && header.luwid == unconfirmed_->luwid) {
    on_confirmed(header);
  } else {
    return unexpected(segment);
  }
  return {};
}

void Sender::advance() {
  if (busy_ || connection_ == 0) return;
  if (phase_ == Phase::kRewinding) return resynchronise();
  if (phase_ != Phase::kRunning) return;
  if (progress_.current_messages > 0 && (closing_ || batch_.ran_dry || batch_is_full())) {
    if (!unconfirmed_) seal();
  } else if (closing_) {
    if (!unconfirmed_) close(closing_->code, closing_->ending);
  } else if (!line_->congested()) {
    get_next();
  }
}

Done Sender::then_advance() {
  busy_ = true;
  return then([this] {
    busy_ = false;
    advance();
  });
}

// Makes advance() run soon, even if a get is waiting.
void Sender::interrupt() {
  if (!busy_) return advance();
  interrupted_ = true;
  engine_.cancel_get(connection_, queue_);
}

void Sender::finish(StatusCode code, Ending ending) {
  if (!closing_) closing_ = {code, std::move(ending)};
  interrupt();
}

// Takes back what the partner has not committed, to send it again in a batch that ends before a message
// that one of the ends must deal with alone.
void Sender::rewind(uint32_t keep) {
  shortened_to_ = keep;
  if (phase_ != Phase::kRunning) return;
  phase_ = Phase::kRewinding;
  interrupt();
}

void Sender::resynchronise() {
  phase_ = Phase::kResynchronising;
  progress_.substate = MQCHSSTATE_RESYNCHING;
  engine_.backout(connection_, then_advance());
  std::string request;
  append_segment(request, {.type = SegmentType::kResync, .flags = kWholeFlags | kConfirmFlag});
  line_->send(std::move(request));
}

void Sender::on_resync(const ResyncData& theirs) {
  unconfirmed_.reset();
  SyncRecord own = record();
  if (own.in_doubt) {
    const DoubtVerdict verdict = judge_doubt(own, theirs, agreement_.partner_id);
    if (verdict != DoubtVerdict::kUnknown) {
      settle_doubt(engine_, own, verdict == DoubtVerdict::kCommit, then([] {}));
      own = record();
    }
  }
  // No operator looks after an automatic channel. If either end is new, there is nothing that could repeat.
  if (is_cluster_sender(definition_) && !own.in_doubt && own.reset_to == 0 &&
      own.partner_id != agreement_.partner_id && !in_step(own, theirs, agreement_.sequence_wrap)) {
    own.reset_to = 1;
  }
  if (!own.in_doubt && own.reset_to != 0) {
    phase_ = Phase::kResetting;
    reset_ = {new_luwid(services_.random), own.reset_to - 1};
    std::string reset;
    append_reset(reset, reset_.luwid, own.reset_to);
    return line_->send(std::move(reset));
  }
  if (own.in_doubt || !in_step(own, theirs, agreement_.sequence_wrap)) {
    return close(StatusCode::kSequenceMismatch,
                 {Ending::kNeedsOperator, "AMQ9526",
                  describe_mismatch(own, theirs, agreement_.sequence_wrap, engine_.catalog().name())});
  }
  own.last.luwid = theirs.luwid;
  run_from(own);
}

void Sender::on_reset_accepted() {
  SyncRecord own = record();
  own.last = reset_;
  if (own.reset_to == reset_.sequence + 1) own.reset_to = 0;
  services_.logger.info("TEN6001", fmt::format("Channel '{}' was reset at both ends to sequence number {}.",
                                               definition_.name(), reset_.sequence + 1));
  run_from(own);
}

void Sender::run_from(const SyncRecord& own) {
  SyncRecord updated = own;
  updated.partner_id = agreement_.partner_id;
  updated.address = line_->peer().remote.text();
  // No message moves until this and the settling of any doubt are complete.
  engine_.save_channel_state(change_to(updated), then([this] {
                               phase_ = Phase::kRunning;
                               progress_.state = MQCHS_RUNNING;
                               if (is_cluster_sender(definition_))
                                 engine_.set_cluster_channel_health(definition_.name(),
                                                                    ChannelHealth::kReady);
                               advance();
                             }));
  phase_ = Phase::kResuming;
  sequence_ = own.last.sequence;
  batch_ = {};
  progress_.current = own.last;
  progress_.current_messages = 0;
}

bool Sender::batch_is_full() const {
  const size_t byte_limit = static_cast<size_t>(definition_.number(MQIACH_BATCH_DATA_LIMIT)) * 1024;
  return progress_.current_messages >= agreement_.batch_size ||
         (byte_limit != 0 && batch_.bytes >= byte_limit) ||
         (shortened_to_ != 0 && batch_.transactional >= shortened_to_);
}

void Sender::get_next() {
  GetRequest request;
  request.options = MQGMO_WAIT | (agreement_.fast ? MQGMO_SYNCPOINT_IF_PERSISTENT : MQGMO_SYNCPOINT);
  request.match_options = MQMO_NONE;
  if (is_cluster_sender(definition_)) Engine::match_cluster_channel(definition_.name(), request);
  if (progress_.current_messages > 0) {
    request.wait_ms =
        static_cast<int32_t>(std::max<int64_t>(0, batch_.deadline_ms - services_.clock.steady_ms()));
  } else {
    const int32_t idle_s = definition_.number(MQIACH_DISC_INTERVAL);
    request.wait_ms = idle_s == 0 ? MQWI_UNLIMITED : idle_s * 1000;
  }
  busy_ = true;
  interrupted_ = false;
  progress_.substate = MQCHSSTATE_IN_MQGET;
  engine_.get(connection_, queue_, request, [this](const GetReply& reply) {
    busy_ = false;
    on_got(reply);
    advance();
  });
}

void Sender::on_got(const GetReply& reply) {
  if (reply.outcome.reason == MQRC_NO_MSG_AVAILABLE) {
    if (progress_.current_messages > 0) {
      batch_.ran_dry = true;
    } else if (!interrupted_ && !closing_) {
      closing_ = {StatusCode::kTimedOut, {Ending::kNormal, "AMQ9545", "the disconnect interval has passed"}};
    }
    return;
  }
  if (reply.outcome.failed()) {
    return finish(StatusCode::kChannelUnavailable,
                  {Ending::kFailure, "AMQ9510",
                   fmt::format("cannot get from the transmission queue: {} {}",
                               describe_reason(reply.outcome.reason), reply.outcome.text)});
  }
  const Message& message = *reply.message;
  const bool transactional = message.persistence().persistent() || !agreement_.fast;
  const Result<Transmission> transmission = read_queued_transmission(message);
  std::optional<Passage> passage =
      transmission.ok() ? Passage::of(services_, definition_, agreement_.partner, *transmission)
                        : std::nullopt;
  const std::optional<Error> refusal = passage ? passage->refusal() : std::nullopt;
  const Result<std::string> bytes = !transmission.ok() ? transmission.error()
                                    : refusal          ? *refusal
                                    : passage          ? encode_for_partner(passage->pass_on())
                                                       : encode_for_partner(*transmission);
  if (bytes.ok()) {
    // Outside the batch, which holds only gets. So a message that is sent again is reported again.
    if (passage)
      passage->report(connection_, message.persistence(), false, recorded_principal(message.put_by()));
    return send_message(*bytes, transactional);
  }
  if (transmission.ok() && !refusal && bytes.reason() != MQRC_MSG_TOO_BIG_FOR_CHANNEL)
    report_conversion_failure(engine_, ends(), bytes.reason(), bytes_of(transmission->md.Format));
  const Transmission as_it_lies{definition_.text(MQCACH_XMIT_Q_NAME), engine_.catalog().name(), message.md(),
                                message.body()};
  set_aside({.message = transmission.ok() ? *transmission : as_it_lies,
             .persistence = message.persistence(),
             .cause = bytes.error(),
             .transactional = transactional,
             .originator = recorded_principal(message.put_by())},
            std::move(passage));
}

Result<std::string> Sender::encode_for_partner(const Transmission& transmission) const {
  TENACE_ASSIGN(const Transmission shaped,
                shape_for_partner(transmission, definition_, agreement_.partner_ccsid));
  std::string bytes = encode_transmission(shaped);
  if (bytes.size() <= agreement_.max_message_bytes) return bytes;
  return Error{MQRC_MSG_TOO_BIG_FOR_CHANNEL,
               fmt::format("with its header it has {} bytes, and the channel's agreed MAXMSGL is {}",
                           bytes.size(), agreement_.max_message_bytes)};
}

void Sender::send_message(std::string_view bytes, bool transactional) {
  if (progress_.current_messages == 0) {
    batch_ = {.luwid = new_luwid(services_.random),
              .deadline_ms = services_.clock.steady_ms() + definition_.number(MQIACH_BATCH_INTERVAL)};
  }
  sequence_ = next_sequence(sequence_, agreement_.sequence_wrap);
  progress_.current = {batch_.luwid, sequence_};
  progress_.substate = MQCHSSTATE_SENDING;
  count_message(bytes.size());
  ++batch_.messages;
  batch_.bytes += bytes.size();
  batch_.transactional += transactional ? 1 : 0;
  std::string segments;
  append_message(segments, {.luwid = batch_.luwid}, sequence_, bytes, agreement_.transmission_bytes);
  line_->send(std::move(segments), agreement_.compression);
}

// A message that cannot be sent leaves the queue in a unit of work of its own, since a batch in doubt holds
// only gets.
void Sender::set_aside(const Undeliverable& undeliverable, std::optional<Passage> passage) {
  const bool transactional = undeliverable.transactional;
  if (transactional && phase_ != Phase::kRunning) return;  // The rewind puts it back.
  if (transactional && batch_.transactional > 0) return rewind(batch_.transactional);
  busy_ = true;
  dispose(services_, connection_, definition_, undeliverable,
          [this, transactional, undeliverable,
           passage = std::move(passage)](const Result<Disposal>& disposal) mutable {
            busy_ = false;
            if (disposal.ok() && passage) {
              passage->set_aside(undeliverable.cause.reason, *disposal == Disposal::kDiscarded);
              passage->report(connection_, undeliverable.persistence, transactional,
                              undeliverable.originator);
            }
            if (!disposal.ok()) {
              engine_.backout(connection_, then_advance());
              const auto kind = is_passing(disposal.reason()) ? Ending::kFailure : Ending::kNeedsOperator;
              closing_ = {StatusCode::kCannotStore, {kind, "AMQ9527", disposal.error().text}};
            } else if (transactional) {
              engine_.commit(connection_, then_advance());
            }
            advance();
          });
}

void Sender::seal() {
  unconfirmed_ = std::exchange(batch_, {});
  progress_.current_messages = 0;
  progress_.substate = MQCHSSTATE_END_OF_BATCH;
  if (unconfirmed_->transactional >= shortened_to_) shortened_to_ = 0;
  busy_ = true;
  const auto ask = [this, luwid = unconfirmed_->luwid] {
    busy_ = false;
    asked_us_ = stopwatch_us();
    line_->send_status(kConfirmFlag, {}, luwid);
    advance();
  };
  if (unconfirmed_->transactional == 0) return ask();
  SyncRecord own = record();
  own.in_doubt = progress_.current;
  engine_.prepare(connection_, definition_.name(), change_to(own), then(ask));
}

void Sender::on_confirmed(const SegmentHeader& header) {
  if (unconfirmed_->transactional > 0) settle_doubt(engine_, record(), true, then([] {}));
  count_batch(unconfirmed_->messages);
  progress_.confirmation_us.add(stopwatch_us() - asked_us_);
  unconfirmed_.reset();
  if (header.has(kDeadLetterFlag)) {
    services_.logger.warning(
        "AMQ9544", fmt::format("Channel '{}': {} put one or more messages on its dead-letter queue.",
                               definition_.name(), agreement_.partner));
  }
  // Messages that came during the wait can still join the open batch.
  batch_.ran_dry = false;
  advance();
}

}  // namespace tenace::mca
