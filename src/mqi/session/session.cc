#include "mqi/session/session.h"

#include <atomic>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr int64_t kFirstRetryMs = 20;
constexpr int64_t kFirstReachMs = 500;
constexpr int64_t kLongestRetryMs = 5000;

int64_t next_delay_ms(const ReconnectTimers& timers, size_t round, int64_t last_ms) {
  if (!timers.delays.empty()) {
    const auto [fixed_ms, random_ms] = timers.delays[std::min(round, timers.delays.size() - 1)];
    return std::max<int64_t>(1, fixed_ms + static_cast<int64_t>(system_random().below(random_ms + 1)));
  }
  if (round == 0) return 0;
  // A failover is over in a moment, so the wait grows slowly. Its random part keeps the clients of a
  // restarted queue manager from arriving all at once.
  last_ms = std::clamp(last_ms, kFirstRetryMs, kLongestRetryMs);
  return last_ms + static_cast<int64_t>(system_random().below(last_ms / 2));
}

bool worth_retrying(Reason reason) {
  switch (reason) {
    case MQRC_CONNECTION_BROKEN:
    case MQRC_HOST_NOT_AVAILABLE:
    case MQRC_CHANNEL_NOT_AVAILABLE:
    case MQRC_Q_MGR_NOT_AVAILABLE:
    case MQRC_Q_MGR_QUIESCING:
    case MQRC_Q_MGR_STOPPING:
    case MQRC_STANDBY_Q_MGR:
    // The queue manager may not have seen the old connection end yet.
    case MQRC_OBJECT_IN_USE:
    case MQRC_OBJECT_ALREADY_EXISTS:
    case MQRC_SUBSCRIPTION_IN_USE:
      return true;
    default:
      return false;
  }
}

}  // namespace

MqiSession::MqiSession(MQHCONN handle, ConnectPlan plan, std::unique_ptr<Link> link, Reconnect reconnect)
    : handle_(handle),
      plan_(std::move(plan)),
      gate_(plan_.sharing),
      link_(std::move(link)),
      reconnect_(reconnect),
      queue_manager_id_(link_->agreed().queue_manager_id) {}

bool MqiSession::is_usable() {
  if (!gate_.enter().ok()) return true;  // Its callbacks are running.
  const bool alive = async_puts_.settle(*link_).ok() && link_->alive();
  gate_.leave();
  return alive;
}

Result<std::shared_ptr<OpenObject>> MqiSession::find_object(MQHOBJ handle) {
  const auto found = objects_.find(handle);
  if (found == objects_.end()) return Error{MQRC_HOBJ_ERROR};
  return found->second;
}

MQHOBJ MqiSession::add_object(OpenObject object) {
  // Numbered across the process, so that a handle of another connection is not taken for one of this.
  static std::atomic<uint32_t> last = 0;
  MQHOBJ handle = 0;
  while (handle == 0 || objects_.contains(handle)) handle = static_cast<MQHOBJ>(++last & INT32_MAX);
  objects_.emplace(handle, std::make_shared<OpenObject>(std::move(object)));
  return handle;
}

CallResult MqiSession::perform(CallEffect effect, const std::function<Status()>& attempt,
                               const CallHeader& reply) {
  while (true) {
    // Finding a dead link before a final call spares the application the doubt of 2549.
    if (effect == CallEffect::kFinal && reconnects() && async_puts_.settle(*link_).ok()) link_->alive();
    TENACE_TRY(ensure_connected());
    if (effect == CallEffect::kJoinsWork && work_lost_) return Error{MQRC_BACKED_OUT};
    if (effect == CallEffect::kJoinsWork) TENACE_TRY(register_work());
    if (attempt().ok()) return reply;
    if (effect == CallEffect::kFinal) {
      TENACE_TRY(ensure_connected());
      return Error{MQRC_CALL_INTERRUPTED};
    }
  }
}

bool MqiSession::take_work_doomed() {
  const bool spoiled = async_puts_.take_work_spoiled();
  work_open_ = false;
  return std::exchange(work_lost_, false) || spoiled;
}

CallResult MqiSession::begin() {
  if (coordination_) return Error{MQRC_ENVIRONMENT_ERROR};
  if (!link_->agreed().channel.empty()) return Error{MQRC_ENVIRONMENT_ERROR};  // As IBM MQ's client.
  if (async_puts_.settle(*link_).ok()) link_->alive();
  TENACE_TRY(ensure_connected());
  if (std::exchange(work_open_, true)) return Error{MQRC_UOW_IN_PROGRESS};
  return CallResult::warning(MQRC_NO_EXTERNAL_PARTICIPANTS);
}

CallResult MqiSession::commit() {
  if (is_in_branch()) return Error{MQRC_ENVIRONMENT_ERROR};
  if (async_puts_.settle(*link_).ok() && reconnects()) link_->alive();
  TENACE_TRY(ensure_connected());
  const bool had_work = work_open_;
  if (take_work_doomed()) {
    TENACE_TRY(backout());
    return CallResult::warning(MQRC_BACKED_OUT);
  }
  // No probe may come between the decision above and the request: it could reconnect, and commit nothing.
  CommitCall request;
  if (async_puts_.settle(*link_).ok() && link_->exchange(request).ok()) return request;
  TENACE_TRY(ensure_connected());
  return had_work ? Error{MQRC_CALL_INTERRUPTED} : CallResult();
}

CallResult MqiSession::backout() {
  if (is_in_branch()) return Error{MQRC_ENVIRONMENT_ERROR};
  BackoutCall request;
  CallResult completion = call(request);
  take_work_doomed();
  return completion;
}

CallResult MqiSession::disconnect() {
  const bool had_work = work_open_;
  if (async_puts_.settle(*link_).ok() && reconnects()) link_->alive();
  const bool doomed = take_work_doomed();
  // There is nothing to reconnect for.
  if (link_->broken() && reconnects() && !link_->dismissed()) {
    return had_work || doomed ? CallResult::warning(MQRC_BACKED_OUT) : CallResult();
  }
  BackoutCall undo;
  if (doomed) TENACE_TRY(link_->exchange(undo));
  DisconnectCall request;
  TENACE_TRY(link_->exchange(request));
  return doomed ? CallResult::warning(MQRC_BACKED_OUT) : request;
}

Status MqiSession::ensure_connected() {
  if (!link_->broken()) return {};
  (void)async_puts_.settle(*link_);  // It counts them as failed.
  if (reconnection_state_ == MQRC_RECONNECT_FAILED) return Error{MQRC_RECONNECT_FAILED};
  if (reconnection_state_ == MQRC_RECONNECTING)
    return Error{MQRC_CALL_IN_PROGRESS};  // From the event handler.
  if (!reconnects() || link_->dismissed()) return Error{MQRC_CONNECTION_BROKEN};
  work_lost_ |= std::exchange(work_open_, false);
  reconnection_state_ = MQRC_RECONNECTING;
  const Status reconnected = reconnect();
  reconnection_state_ = reconnected.reason() == MQRC_RECONNECT_FAILED ? MQRC_RECONNECT_FAILED : MQRC_NONE;
  if (reconnected.ok()) consumers_.announce(CallResult::warning(MQRC_RECONNECTED));
  return reconnected;
}

Status MqiSession::reconnect() {
  const int64_t started_ms = system_clock().steady_ms();
  const int64_t deadline_ms = started_ms + plan_.timers.timeout_ms;
  int64_t delay_ms = 0;
  for (size_t round = 0;; ++round) {
    delay_ms = next_delay_ms(plan_.timers, round, delay_ms);
    consumers_.announce(CallResult::warning(MQRC_RECONNECTING), static_cast<int32_t>(delay_ms));
    if (!gate_.sleep(delay_ms)) return Error{MQRC_CONNECTION_STOPPED};
    // The machine that failed may be silent. A slow one gets more time in each round.
    const int64_t reach_ms = std::max(kFirstReachMs, (system_clock().steady_ms() - started_ms) / 2);
    reconnection_error_ = try_to_reconnect(reach_ms).reason();
    if (reconnection_error_ == MQRC_NONE) return {};
    if (!worth_retrying(reconnection_error_)) break;
    if (system_clock().steady_ms() >= deadline_ms) {
      reconnection_error_ = MQRC_RECONNECT_TIMED_OUT;
      break;
    }
  }
  consumers_.announce(Error{MQRC_RECONNECT_FAILED});
  return Error{MQRC_RECONNECT_FAILED};
}

Status MqiSession::try_to_reconnect(int64_t reach_ms) {
  TENACE_ASSIGN(Connected connected, try_each_target(plan_, reach_ms));
  if (reconnect_ == Reconnect::kSameQueueManager &&
      connected.link->agreed().queue_manager_id != queue_manager_id_) {
    return Error{MQRC_RECONNECT_QMID_MISMATCH};
  }
  for (auto& [handle, object] : objects_) TENACE_TRY(object->reopen(*connected.link, *object));
  link_ = std::move(connected.link);
  return {};
}

}  // namespace tenace
