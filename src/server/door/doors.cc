#include "server/door/doors.h"

#include <fmt/core.h>

#include "channel/channel_events.h"
#include "engine/engine.h"
#include "server/door/admission.h"
#include "server/door/session.h"

namespace tenace {
namespace {

// Nothing has been read yet, so the peer may be anyone's client. They all ignore what follows the status.
std::string early_refusal(StatusCode code, const Error& error) {
  std::string bytes;
  append_status(bytes, {.flags = kErrorFlag | kCloseFlag},
                {.code = code, .reason = error.reason, .text = error.text});
  return bytes;
}

}  // namespace

Error connection_limit_error(const DoorLimits& limits, const Peer& peer) {
  return {peer.local ? MQRC_MAX_CONNS_LIMIT_REACHED : MQRC_CHANNEL_NOT_AVAILABLE,
          fmt::format(
              "the limit of {} connections is reached. To raise it, restart the queue manager with a higher "
              "TENACE_MAX_CONNECTIONS and enough open files (ulimit -n)",
              limits.connections)};
}

Doors::Doors(const DoorServices& services, const DoorLimits& limits)
    : services_(services),
      budget_(limits,
              [this] {
                for (SocketSession& session : sessions_) session.count_memory();
              }),
      sweep_alarm_(services.alarms.make_alarm()),
      removal_alarm_(services.alarms.make_alarm()) {}

Doors::~Doors() {
  const Reason invitation = invite_reconnection_ ? MQRC_RECONNECTING : MQRC_NONE;
  for (SocketSession& session : sessions_)
    session.end({StatusCode::kQueueManagerEnding, "", "the queue manager ended", invitation});
}

void Doors::quiesce() {
  for (SocketSession& session : sessions_) session.announce_quiesce();
}

void Doors::stop() {
  stopping_ = true;
  const Reason invitation = invite_reconnection_ ? MQRC_RECONNECTING : MQRC_NONE;
  for (SocketSession& session : sessions_)
    session.end_after_calls({StatusCode::kQueueManagerEnding, "", "the queue manager is ending", invitation});
}

void Doors::abandon() {
  for (SocketSession& session : sessions_) session.close();
}

bool Doors::stopped() const { return sessions_.size() == ended_.size(); }

AcceptHandlers Doors::accept_handlers() {
  return {[this](std::unique_ptr<Stream> stream) { accept(std::move(stream)); },
          [this](const Error& cause) {
            const std::string text =
                cause.text + ". Raise the queue manager's limit on open files (ulimit -n)";
            services_.trouble.error("TEN4001", "A connection was refused: " + text + ".");
            return early_refusal(StatusCode::kChannelUnavailable, {MQRC_MAX_CONNS_LIMIT_REACHED, text});
          }};
}

void Doors::accept(std::unique_ptr<Stream> stream) {
  if (stopping_) return;
  const Peer& peer = stream->peer();
  const auto refuse = [&](std::string_view id, StatusCode code, const Error& error) {
    services_.trouble.error(id,
                            fmt::format("A connection from {} was refused: {}.", peer.text(), error.text));
    services_.engine.count_failure(error.reason);
    mca::report_failure(services_.engine, {.address = peer.remote.host}, id);
    stream->write(early_refusal(code, error));
    stream->finish();
  };
  if (const Status admitted = peer.local ? Status() : services_.admission.admit_address(peer);
      !admitted.ok()) {
    return refuse("AMQ9776", StatusCode::kSecurityFailure, admitted.error());
  }
  const DoorLimits& limits = budget_.limits();
  if (sessions_.size() >= (peer.local ? limits.sockets : limits.tcp_sockets)) {
    return refuse("AMQ9513", StatusCode::kChannelUnavailable, connection_limit_error(limits, peer));
  }
  if (!peer.local && offer_tls_) stream = offer_tls_(std::move(stream));
  sessions_.emplace_front(*this, std::move(stream)).start(sessions_.begin());
  schedule_sweep();
}

void Doors::on_session_ended(std::list<SocketSession>::iterator session) {
  ended_.push_back(session);
  if (ended_.size() > 1) return;
  removal_alarm_->start(0, [this] {
    for (const auto ended : std::exchange(ended_, {})) sessions_.erase(ended);
  });
}

void Doors::schedule_sweep() {
  if (!std::exchange(sweep_due_, true)) sweep_alarm_->start(kSweepMs, [this] { sweep(); });
}

void Doors::sweep() {
  sweep_due_ = false;
  ++sweeps_;
  while (!bookings_.empty() && bookings_.begin()->first <= sweeps_) bookings_.begin()->second->sweep();
  if (!sessions_.empty()) schedule_sweep();
}

}  // namespace tenace
