// The half of Consumers that delivers. It gets without waiting, so that a message is only ever taken for a
// callback that runs next. When every queue is empty it waits with a call that takes nothing and that
// another thread can cancel.

#include <algorithm>

#include "base/clock.h"
#include "mqi/session/get_message.h"
#include "mqi/session/session.h"

namespace tenace {
namespace {

constexpr int64_t kInhibitedRetryMs = 500;

bool ends_delivery(Reason reason) {
  switch (reason) {
    case MQRC_CONNECTION_BROKEN:
    case MQRC_CONNECTION_QUIESCING:
    case MQRC_CONNECTION_STOPPED:
    case MQRC_CONNECTION_STOPPING:
    case MQRC_Q_MGR_QUIESCING:
    case MQRC_Q_MGR_STOPPING:
    case MQRC_RECONNECT_FAILED:
      return true;
    default:
      return false;
  }
}

MQGMO options_without_wait(MQGMO gmo, const MQCBD& callback, const MQCTLO& control) {
  gmo.Options &= ~MQGMO_WAIT;
  if (has_option(callback.Options, MQCBDO_FAIL_IF_QUIESCING) ||
      has_option(control.Options, MQCTLO_FAIL_IF_QUIESCING)) {
    gmo.Options |= MQGMO_FAIL_IF_QUIESCING;
  }
  return gmo;
}

}  // namespace

CallResult Consumers::dispatch(bool borrowed_thread) {
  Gate& gate = session_.gate();
  CallResult outcome;
  while (true) {
    const Gate::Turn turn = gate.take_turn(!borrowed_thread);
    if (turn == Gate::Turn::kSuspended) outcome = CallResult::warning(MQRC_CONNECTION_SUSPENDED);
    if (turn != Gate::Turn::kDeliver) break;
    if (!any_active()) {
      if (borrowed_thread) {
        outcome = Error{MQRC_NO_CALLBACKS_ACTIVE};
        break;
      }
      gate.idle(INT32_MAX);
    } else if (const Status stepped = step(); !stepped.ok()) {
      outcome = stepped.error();
      report_end(stepped.error());
      break;
    }
    gate.leave();
  }
  stop_all();
  gate.finish();
  return outcome;
}

Status Consumers::step() {
  const auto has_work = [](const auto& entry) { return !entry.second.suspended && !entry.second.dry; };
  auto next = std::find_if(consumers_.upper_bound(latest_), consumers_.end(), has_work);
  if (next == consumers_.end()) {
    next = std::ranges::find_if(consumers_, has_work);
    if (next == consumers_.end()) return await_messages();
    // A new round begins. Without a look at the empty queues, one busy queue would starve them.
    for (auto& [object, consumer] : consumers_) consumer.dry = false;
    next = std::ranges::find_if(consumers_, has_work);
  }
  if (!std::exchange(next->second.started, true)) {
    restart_wait(next->second, true);
    notify(next->second.callback, next->first, MQCBDO_START_CALL, MQCBCT_START_CALL);
    return {};
  }
  latest_ = next->first;
  return consume(latest_);
}

Status Consumers::consume(MQHOBJ object) {
  Consumer consumer = consumers_.at(object);
  const MQCBD callback = consumer.callback;
  MQMD md = consumer.md;
  MQGMO gmo = options_without_wait(consumer.gmo, callback, control_);
  const auto longest = static_cast<int32_t>(session_.link().agreed().max_message_bytes);
  const int32_t room =
      callback.MaxMsgLength == MQCBD_FULL_MSG_LENGTH ? longest : std::min(callback.MaxMsgLength, longest);
  const GotMessage got = get_message(session_, object, md, gmo, room);
  if (ends_delivery(got.completion.reason)) return got.completion.error();
  if (!got.completion.ok()) {
    report_failed_get(object, got.completion);
    return {};
  }

  const bool too_long = got.completion.reason == MQRC_TRUNCATED_MSG_FAILED;
  const bool browsed = has_option(gmo.Options, kBrowseOptions);
  MQCBC context = context_for(
      callback, object, too_long || browsed ? MQCBCT_MSG_NOT_REMOVED : MQCBCT_MSG_REMOVED, got.completion);
  context.DataLength = got.length;
  context.BufferLength = static_cast<MQLONG>(got.data.size());
  gmo.Options = consumer.gmo.Options;
  consumer.inhibited = false;
  restart_wait(consumer, true);
  if (too_long) {
    consumer.suspended = true;  // Or the same message would come again and again.
    context.State = MQCS_SUSPENDED_USER_ACTION;
  } else if (has_option(gmo.Options, MQGMO_BROWSE_FIRST) &&
             !has_option(gmo.Options, MQGMO_UNMARKED_BROWSE_MSG)) {
    consumer.gmo.Options ^= MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT;
  }
  // The event handler may have deregistered it during the get.
  if (const auto found = consumers_.find(object); found != consumers_.end()) found->second = consumer;
  std::string data(got.data.view());
  invoke(callback, context, &md, &gmo, data.empty() ? nullptr : data.data());
  return {};
}

void Consumers::report_failed_get(MQHOBJ object, const CallResult& failure) {
  const auto found = consumers_.find(object);
  if (found == consumers_.end()) return;
  Consumer& consumer = found->second;
  MQCBC context = context_for(consumer.callback, object, MQCBCT_EVENT_CALL, failure);
  consumer.dry = true;
  const bool was_inhibited = std::exchange(consumer.inhibited, failure.reason == MQRC_GET_INHIBITED);
  if (consumer.inhibited) {
    if (was_inhibited) return;
    context.State = MQCS_SUSPENDED_TEMPORARY;
  } else if (failure.reason == MQRC_NO_MSG_AVAILABLE) {
    if (!consumer.deadline_ms || system_clock().steady_ms() < *consumer.deadline_ms) return;
    restart_wait(consumer, false);
  } else {
    consumer.suspended = true;
    context.State = MQCS_SUSPENDED_USER_ACTION;
  }
  MQMD md = consumer.md;
  MQGMO gmo = consumer.gmo;
  gmo.ReturnedLength = 0;
  invoke(consumer.callback, context, &md, &gmo);
}

// A wait interval of 0 reports an empty queue once after each message, and not in a loop.
void Consumers::restart_wait(Consumer& consumer, bool after_message) {
  const MQLONG interval_ms = consumer.gmo.WaitInterval;
  consumer.deadline_ms.reset();
  if (has_option(consumer.gmo.Options, MQGMO_WAIT) &&
      (interval_ms > 0 || (interval_ms == 0 && after_message))) {
    consumer.deadline_ms = system_clock().steady_ms() + interval_ms;
  }
}

Status Consumers::await_messages() {
  const int64_t now_ms = system_clock().steady_ms();
  AwaitCall call;
  const auto attempt = [&]() -> Status {
    Link& link = session_.link();
    TENACE_TRY(session_.async_puts().settle(link));
    int64_t wait_ms = INT32_MAX;
    call.gets.clear();
    for (auto& [object, consumer] : consumers_) {
      if (consumer.suspended) continue;
      consumer.dry = false;
      if (consumer.inhibited) {
        wait_ms = std::min(wait_ms, kInhibitedRetryMs);
        continue;
      }
      if (consumer.deadline_ms) wait_ms = std::clamp<int64_t>(*consumer.deadline_ms - now_ms, 0, wait_ms);
      const MQGMO gmo = options_without_wait(consumer.gmo, consumer.callback, control_);
      call.gets.push_back(make_get_call(**session_.find_object(object), consumer.md, gmo, 0));
    }
    if (call.gets.empty()) {
      session_.gate().idle(std::min(wait_ms, kInhibitedRetryMs));
      return {};
    }
    call.wait_ms = static_cast<int32_t>(wait_ms);
    Status sent;
    const auto cancel = [&link] { link.interject(SegmentType::kCancelAwait); };
    if (!session_.gate().begin_wait([&] { sent = link.send(call); }, cancel)) return {};
    const Status answered = sent.ok() ? link.receive(call) : sent;
    session_.gate().end_wait();
    return answered;
  };
  TENACE_TRY(session_.perform(CallEffect::kRepeatable, attempt, call));
  return {};
}

// Consumers hear of the connection's end if they asked to, or if nobody else would.
void Consumers::report_end(const Error& cause) {
  if (cause.reason == MQRC_CONNECTION_STOPPED) return;
  const bool has_handler = event_handler_.has_value();
  if (cause.reason != MQRC_RECONNECT_FAILED) announce(cause);
  for (auto [object, consumer] : std::map(consumers_)) {
    if (!consumers_.contains(object) ||
        (has_handler && !has_option(consumer.callback.Options, MQCBDO_EVENT_CALL))) {
      continue;
    }
    MQCBC context = context_for(consumer.callback, object, MQCBCT_EVENT_CALL, cause);
    context.State = MQCS_STOPPED;
    consumer.gmo.ReturnedLength = 0;
    invoke(consumer.callback, context, &consumer.md, &consumer.gmo);
  }
}

void Consumers::stop_all() {
  const auto is_started = [](const auto& entry) { return entry.second.started; };
  for (auto next = std::ranges::find_if(consumers_, is_started); next != consumers_.end();
       next = std::ranges::find_if(consumers_, is_started)) {
    next->second.started = next->second.dry = false;
    notify(next->second.callback, next->first, MQCBDO_STOP_CALL, MQCBCT_STOP_CALL);
  }
}

}  // namespace tenace
