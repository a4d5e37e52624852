#include "server/door/doors.h"

#include <fmt/core.h>

#include "engine/engine.h"
#include "server/door/admission.h"
#include "server/door/session.h"

namespace tenace {
namespace {

constexpr size_t kTroubleLogBurst = 200;
constexpr size_t kTroubleLogsPerSweep = 5;

// Nothing has been read yet, so the peer may be anyone's client. They all ignore what follows the status.
std::string early_refusal(StatusCode code, const Error& error) {
  std::string bytes;
  append_status(bytes, {.flags = kErrorFlag | kCloseFlag},
                {.code = code, .reason = error.reason, .text = error.text});
  return bytes;
}

}  // namespace

Doors::Doors(Context& context)
    : context_(context),
      log_allowance_(kTroubleLogBurst),
      sweep_timer_(context.loop),
      burial_timer_(context.loop) {
  context.doors = this;
}

Doors::~Doors() {
  for (SocketSession& session : sessions_)
    session.end({StatusCode::kQueueManagerEnding, "", "the queue manager ended"});
  context_.doors = nullptr;
}

Status Doors::start() {
  TENACE_ASSIGN(limits_, door_limits(raise_descriptor_limit()));
  TENACE_ASSIGN(local_acceptor_, listen_local(context_.loop, context_.paths.socket(), accept_handlers()));
  TENACE_ASSIGN(shared_acceptor_,
                listen_shared(context_.loop, context_.paths.shared_socket(), accept_handlers()));
  return {};
}

void Doors::quiesce() {
  for (SocketSession& session : sessions_) session.announce_quiesce();
}

void Doors::stop() {
  stopping_ = true;
  local_acceptor_.reset();
  shared_acceptor_.reset();
  for (SocketSession& session : sessions_) {
    const Reason invitation = context_.reconnect_clients ? MQRC_RECONNECTING : MQRC_NONE;
    session.end_after_calls({StatusCode::kQueueManagerEnding, "", "the queue manager is ending", invitation});
  }
}

bool Doors::stopped() const { return sessions_.size() == ended_.size(); }

AcceptHandlers Doors::accept_handlers() {
  return {[this](std::unique_ptr<Stream> stream) { accept(std::move(stream)); },
          [this](const Error& cause) {
            const std::string text =
                cause.text + ". Raise the queue manager's limit on open files (ulimit -n)";
            log_trouble("TEN4001", "A connection was refused: " + text + ".");
            return early_refusal(StatusCode::kChannelUnavailable, {MQRC_MAX_CONNS_LIMIT_REACHED, text});
          }};
}

void Doors::accept(std::unique_ptr<Stream> stream) {
  if (stopping_) return;
  const Peer& peer = stream->peer();
  const auto refuse = [&](std::string_view id, StatusCode code, const Error& error) {
    log_trouble(id, fmt::format("A connection from {} was refused: {}.", peer.text(), error.text));
    context_.engine.count_failure(error.reason);
    stream->write(early_refusal(code, error));
    stream->finish();
  };
  if (const Status admitted = peer.local ? Status() : admit_address(context_, peer); !admitted.ok()) {
    return refuse("AMQ9776", StatusCode::kSecurityFailure, admitted.error());
  }
  if (sessions_.size() >= (peer.local ? limits_.sockets : limits_.tcp_sockets)) {
    return refuse("AMQ9513", StatusCode::kChannelUnavailable, full_error(peer));
  }
  if (!peer.local) stream = tls_.offer(std::move(stream));
  sessions_.emplace_front(*this, std::move(stream)).start(sessions_.begin());
  schedule_sweep();
}

Error Doors::full_error(const Peer& peer) const {
  return {peer.local ? MQRC_MAX_CONNS_LIMIT_REACHED : MQRC_CHANNEL_NOT_AVAILABLE,
          fmt::format(
              "the limit of {} connections is reached. To raise it, restart the queue manager with a higher "
              "TENACE_MAX_CONNECTIONS and enough open files (ulimit -n)",
              limits_.connections)};
}

Status Doors::reserve_connection(const Peer& peer) {
  if (connections_ < limits_.connections) {
    ++connections_;
    return {};
  }
  const Error error = full_error(peer);
  log_trouble("AMQ9513", fmt::format("A connection from {} was refused: {}.", peer.text(), error.text));
  context_.engine.count_failure(error.reason);
  return error;
}

bool Doors::has_memory() {
  if (memory_bytes_ + *claimed_bytes_ < limits_.memory_bytes) return true;
  for (SocketSession& session : sessions_) session.count_memory();
  return memory_bytes_ + *claimed_bytes_ < limits_.memory_bytes;
}

void Doors::on_session_ended(std::list<SocketSession>::iterator session) {
  ended_.push_back(session);
  if (ended_.size() > 1) return;
  burial_timer_.start(0, [this] {
    for (const auto ended : std::exchange(ended_, {})) sessions_.erase(ended);
  });
}

void Doors::log_trouble(std::string_view id, const std::string& text) {
  schedule_sweep();
  if (log_allowance_ == 0) {
    ++unlogged_;
  } else {
    --log_allowance_;
    context_.logger.error(id, text);
  }
}

void Doors::schedule_sweep() {
  if (!std::exchange(sweep_due_, true)) sweep_timer_.start(kSweepMs, [this] { sweep(); });
}

void Doors::sweep() {
  sweep_due_ = false;
  log_allowance_ = std::min(log_allowance_ + kTroubleLogsPerSweep, kTroubleLogBurst);
  if (unlogged_ > 0) {
    context_.logger.warning("TEN4002", fmt::format("{} more entries about connections were left out.",
                                                   std::exchange(unlogged_, 0)));
  }
  for (SocketSession& session : sessions_) session.sweep();
  if (!sessions_.empty() || log_allowance_ < kTroubleLogBurst) schedule_sweep();
}

std::unique_ptr<Service> make_doors(Context& context) { return std::make_unique<Doors>(context); }

}  // namespace tenace
