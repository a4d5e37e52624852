#include "server/door/consume/feed.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/reason.h"
#include "server/door/calls/call_rules.h"
#include "server/door/consume/presentation.h"
#include "server/door/session.h"

namespace tenace {

Status Feed::on_request(const Call& call) {
  TENACE_ASSIGN(MessageRequest request, read_message_request(call.reader()));
  const HandleId handle = request.handle;
  if (consumers_.size() >= kMaxAwaitedGets && !consumers_.contains(handle)) {
    return protocol_error(
        fmt::format("one connection asks for messages on more than {} handles", kMaxAwaitedGets));
  }
  Consumer& consumer = consumers_[handle];
  withdraw(handle, consumer);
  if (request.selection) consumer.selection = *request.selection;
  Ask& ask = consumer.ask.emplace(request);
  if (call.header.has(kConfirmFlag)) ask.confirm = call.header.request;
  if (!request.for_listener && request.wait_ms >= 0) {
    ask.deadline_ms = clock_.steady_ms() + request.wait_ms;
  }
  // A delivery crossed this request on the way, and answers it. The indexes wrap.
  if (consumer.deliveries > 0 && static_cast<int32_t>(consumer.last_delivery - request.last_delivery) > 0) {
    conclude(handle, consumer, MQRC_NONE);
  }
  if (request.transaction_allowed && request.last_delivery == deliveries_) transaction_allowed_ = true;
  return {};
}

Status Feed::on_notification(const Call& call) {
  TENACE_ASSIGN(const Notification notification, read_notification(call.reader()));
  int32_t reply = 0;
  if (notification.code == Notification::kConnectionState) {
    listeners_started_ = notification.value == Notification::kConnectionStarted;
    reply = Notification::kConnectionStateReply;
  } else if (notification.code == Notification::kQueueState) {
    const auto found = consumers_.find(notification.handle);
    if (found != consumers_.end() && notification.value != Notification::kListenerRegistered) {
      withdraw(found->first, found->second);
    }
    reply = Notification::kQueueStateReply;
  } else if (notification.code == Notification::kTransactionAllowed) {
    if (static_cast<uint32_t>(notification.value) == deliveries_) transaction_allowed_ = true;
  } else if (notification.code != Notification::kReconnected) {
    return protocol_error(fmt::format("the notification {} is not supported", notification.code));
  }
  if (call.header.has(kConfirmFlag)) notify(call.header.request, {notification.handle, reply});
  return {};
}

bool Feed::is_due(const Consumer& consumer) const {
  if (!consumer.ask || consumer.ask->state != Ask::State::kDue) return false;
  return !consumer.ask->request.for_listener || (listeners_started_ && transaction_allowed_);
}

// In rotation, so that one busy queue does not starve the others.
std::optional<HandleId> Feed::next_due() const {
  const auto due = [this](const auto& entry) { return is_due(entry.second); };
  auto next = std::find_if(consumers_.upper_bound(last_served_), consumers_.end(), due);
  if (next == consumers_.end()) next = std::ranges::find_if(consumers_, due);
  return next != consumers_.end() ? std::optional(next->first) : std::nullopt;
}

GetRequest Feed::get_request_for(const Consumer& consumer) const {
  const MessageRequest& request = consumer.ask->request;
  const size_t longest = responder_.session().terms().max_message_bytes;
  return {
      .md = consumer.selection.md,
      .options = request.options & ~MQGMO_WAIT,
      .match_options = consumer.selection.match_options,
      .token = consumer.selection.token,
      .buffer_length = request.max_length < 0 ? longest : static_cast<size_t>(request.max_length),
      .visible_length = [options = request.options, version = consumer.selection.md.Version](
                            const Message& message) { return presented_length(message, options, version); }};
}

void Feed::take(HandleId handle) {
  last_served_ = handle;
  GetRequest request = get_request_for(consumers_.at(handle));
  if (const Status allowed = reader_.check(request); !allowed.ok()) {
    return on_taken(handle, {allowed.error()});
  }
  reader_.get(handle, std::move(request), [this, handle](const GetReply& reply) { on_taken(handle, reply); });
}

void Feed::on_taken(HandleId handle, const GetReply& reply) {
  Consumer& consumer = consumers_.at(handle);
  Ask& ask = *consumer.ask;
  const Reason reason = reply.outcome.reason;
  if (reply.message && reason == MQRC_TRUNCATED_MSG_FAILED && ask.request.max_length < 0) {
    conclude(
        handle, consumer,
        check_length(responder_.session(), reply.message->body().size() + reply.omitted_bytes, "a message")
            .reason());
  } else if (reply.message) {
    deliver(handle, consumer, reply);
    conclude(handle, consumer, MQRC_NONE);
  } else if (reason == MQRC_NO_MSG_AVAILABLE && !ask.confirm) {
    wait_for_message(handle, consumer);
  } else if (ask.request.for_listener &&
             (reason == MQRC_GET_INHIBITED || reason == MQRC_STORAGE_NOT_AVAILABLE)) {
    ask.state = Ask::State::kHeldUp;
  } else {
    conclude(handle, consumer, reason);
  }
  responder_.finish();
}

void Feed::deliver(HandleId handle, Consumer& consumer, const GetReply& reply) {
  SocketSession& session = responder_.session();
  const Presented presented =
      present_message(*reply.message, consumer.ask->request.options, consumer.selection.md.Version);
  const std::string_view body = presented.data.view();
  consumer.last_delivery = ++deliveries_;
  Delivery delivery{.handle = handle,
                    .handle_index = ++consumer.deliveries,
                    .conversation_index = deliveries_,
                    .selection_index = consumer.selection.index,
                    .reason = reply.outcome.reason,
                    .whole_length = static_cast<uint32_t>(body.size() + reply.omitted_bytes),
                    .token = reply.token,
                    .queue = reply.resolved_queue,
                    .md = presented.md,
                    .data = body.substr(0, get_request_for(consumer).buffer_length)};
  delivery.md.Version = consumer.selection.md.Version;
  SegmentHeader header = responder_.header();
  header.request = kUnsolicitedRequest;
  std::string bytes;
  append_delivery(bytes, header, delivery, session.terms().transmission_bytes);
  session.send(std::move(bytes));
  if (consumer.ask->request.for_listener) transaction_allowed_ = false;
}

// When the time is up nothing is sent: the client keeps the time too, and then asks for the outcome.
void Feed::wait_for_message(HandleId handle, Consumer& consumer) {
  const int64_t deadline_ms = consumer.ask->deadline_ms;
  const int64_t left_ms = deadline_ms - clock_.steady_ms();
  if (left_ms <= 0) return consumer.ask.reset();
  consumer.ask->state = Ask::State::kWaiting;
  reader_.await(handle, get_request_for(consumer),
                deadline_ms == INT64_MAX ? MQWI_UNLIMITED : static_cast<int32_t>(left_ms),
                [this, handle, number = ++consumer.wait_number] {
                  const auto found = consumers_.find(handle);
                  if (found == consumers_.end() || found->second.wait_number != number) return;
                  found->second.ask->state = Ask::State::kDue;
                  responder_.carry_on();
                });
}

void Feed::conclude(HandleId handle, Consumer& consumer, Reason reason) {
  if (!responder_.attached()) return;
  const bool quiescing = reason == MQRC_Q_MGR_QUIESCING || reason == MQRC_CONNECTION_QUIESCING;
  if (const auto confirm = consumer.ask->confirm) {
    notify(*confirm, {handle, Notification::kCheckResult, reason});
  } else if (reason != MQRC_NONE && consumer.ask->request.for_listener && !quiescing) {
    // No way is known to tell one listener that it failed. A broken connection reaches the exception
    // listener.
    responder_.session().end(
        {StatusCode::kCannotStore, "TEN4008", "a message listener failed with " + describe_reason(reason)});
  } else if (reason != MQRC_NONE) {
    notify(kUnsolicitedRequest, {handle, Notification::kGetFailed, reason});
  }
  withdraw(handle, consumer);
}

void Feed::withdraw(HandleId handle, Consumer& consumer) {
  if (consumer.ask && consumer.ask->state == Ask::State::kWaiting) {
    ++consumer.wait_number;
    reader_.cancel(handle);
  }
  consumer.ask.reset();
}

void Feed::notify(uint32_t request, const Notification& notification) {
  SegmentHeader header = responder_.header();
  header.request = request;
  std::string bytes;
  append_notification(bytes, header, notification);
  responder_.session().send(std::move(bytes));
}

void Feed::on_closed(HandleId handle) { consumers_.erase(handle); }

void Feed::wake(Reason reason) {
  for (auto& [handle, consumer] : consumers_) {
    if (consumer.ask && !consumer.ask->request.for_listener) conclude(handle, consumer, reason);
  }
}

void Feed::fail_all(Reason reason) {
  for (auto& [handle, consumer] : consumers_) {
    if (consumer.ask) conclude(handle, consumer, reason);
  }
}

void Feed::recheck(bool all) {
  for (auto& [handle, consumer] : consumers_) {
    if (!consumer.ask) continue;
    if (consumer.ask->state == Ask::State::kHeldUp) consumer.ask->state = Ask::State::kDue;
    if (all && consumer.ask->state == Ask::State::kWaiting) {
      reader_.cancel(handle);
    }
  }
}

bool Feed::waiting() const {
  return std::ranges::any_of(consumers_, [](const auto& entry) { return entry.second.ask.has_value(); });
}

}  // namespace tenace
