#include "channel/session.h"

#include <fmt/core.h>

#include "base/reason.h"
#include "channel/cluster/senders.h"

namespace tenace::mca {

Session::Session(const ChannelServices& services, SessionSetup setup)
    : services_(services),
      engine_(services.engine),
      definition_(std::move(setup.definition)),
      agreement_(std::move(setup.agreement)),
      principal_(std::move(setup.principal)),
      line_(std::move(setup.line)),
      wind_down_alarm_(services.host.make_alarm()),
      alive_(std::make_shared<Session*>(this)) {
  progress_.start_wall_ms = services.clock.wall_ms();
}

Session::~Session() {
  if (connection_ != 0) engine_.abandon(connection_);
}

void Session::begin(OnEnd on_end) {
  on_end_ = std::move(on_end);
  line_->listen(*this);
  line_->agree_heartbeat(agreement_.heartbeat_s);
  if (agreement_.compression != Compression::kNone) line_->allow_compression();
  const Result<ConnectionId> connection = engine_.connect({
      .principal = principal_,
      .application = "channel " + definition_.name(),
      .application_type = MQAT_QMGR,
      .channel = definition_.name(),
      .address = line_->peer().remote.host,
      .internal = true,
      .on_ended = [this] { fail(StatusCode::kClosedByUser, "AMQ9528", "STOP CONN ended its connection"); },
  });
  if (!connection.ok()) return fail(StatusCode::kQueueManagerUnavailable, "AMQ9508", connection.error().text);
  connection_ = *connection;
  claim_sync_record(engine_, definition_.name(), agreement_.partner);
  if (is_cluster_sender(definition_) || is_cluster_receiver(definition_)) {
    const auto& tls = line_->peer().tls;
    cluster_link_ = services_.repository->attach(
        *line_, definition_, {agreement_.partner, agreement_.partner_id, tls ? tls->subject : ""});
  }
  on_begin();
}

Status Session::on_cluster_note(const Segment& segment) {
  return cluster_link_ ? services_.repository->on_note(*cluster_link_, segment) : unexpected(segment);
}

void Session::wind_down(StatusCode why) {
  if (std::exchange(stop_requested_, true)) return;
  wind_down_alarm_->start(kWindDownLimitMs, [this, why] { abort(why); });
  on_wind_down(why);
}

void Session::abort(StatusCode why) {
  stop_requested_ = true;
  close(why, {});
}

void Session::close(StatusCode code, const Ending& ending) {
  const uint8_t flags = ending.kind == Ending::kNormal ? kCloseFlag : kCloseFlag | kErrorFlag;
  line_->send_status(flags, {.code = code, .text = ending.text});
  end(ending);
}

void Session::fail(StatusCode code, std::string_view id, std::string text) {
  close(code, {Ending::kFailure, id, std::move(text)});
}

void Session::on_partner_closed(const Segment& segment, const StatusData& status) {
  if (!segment.header.has(kErrorFlag)) {
    // A sending end has messages to move whatever its partner's reason, and a requester outlasts a restart.
    if (is_receiving_end(definition_) && status.code != StatusCode::kQueueManagerEnding) return end({});
    return end({Ending::kFailure, "AMQ9545", "the partner closed the channel"});
  }
  if (status.code == StatusCode::kSequenceMismatch)
    return end({Ending::kNeedsOperator, "AMQ9526", status.text});
  const auto kind = status.code == StatusCode::kCannotStore ? Ending::kNeedsOperator : Ending::kFailure;
  end({kind, "AMQ9506", "the partner ended the channel: " + connect_error(status).text});
}

void Session::on_lost(std::string_view id, const std::string& cause) {
  end({Ending::kFailure, id, fmt::format("{} ({})", cause, line_->peer().remote.host)});
}

void Session::end(const Ending& ending) {
  if (!alive_) return;
  alive_.reset();
  wind_down_alarm_->cancel();
  cluster_link_.reset();
  line_->close();
  if (connection_ != 0) engine_.abandon(std::exchange(connection_, 0));
  on_end_(ending);
}

ChannelEnd Session::ends() const {
  const Endpoint& remote = line_->peer().remote;
  return {definition_.name(), is_sending_end(definition_) ? remote.text() : remote.host,
          definition_.text(MQCACH_XMIT_Q_NAME), agreement_.partner};
}

void Session::count_batch(uint32_t messages) {
  ++progress_.batches;
  progress_.batch_messages.add(messages);
  ++(messages >= agreement_.batch_size ? tally_.full_batches : tally_.incomplete_batches);
  tally_.batched_messages += messages;
}

void Session::count_message(size_t bytes) {
  ++tally_.messages;
  tally_.bytes += bytes;
  ++progress_.messages;
  ++progress_.current_messages;
  progress_.last_message_wall_ms = services_.clock.wall_ms();
}

// Read afresh for each change, because RESET CHANNEL writes to the record of a running channel.
SyncRecord Session::record() const {
  return claim_sync_record(engine_, definition_.name(), agreement_.partner);
}

Done Session::then(std::function<void()> next) {
  return [alive = std::weak_ptr(alive_), next = std::move(next)](const Outcome& outcome) {
    Session* session = alive.expired() ? nullptr : *alive.lock();
    if (session == nullptr) return;
    if (outcome.reason == MQRC_NONE) return next();
    session->fail(StatusCode::kBatchFailure, "AMQ9506",
                  fmt::format("a batch failed with {}: {}", describe_reason(outcome.reason), outcome.text));
  };
}

Error Session::unexpected(const Segment& segment) {
  return protocol_error(fmt::format("a segment of type {:#04x} with flags {:#04x} came out of turn",
                                    static_cast<uint8_t>(segment.header.type), segment.header.flags));
}

}  // namespace tenace::mca
