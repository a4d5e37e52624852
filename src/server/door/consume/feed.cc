#include "server/door/consume/feed.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/reason.h"
#include "server/door/calls/call_rules.h"
#include "server/door/consume/presentation.h"
#include "server/door/session.h"

namespace tenace {
namespace {

// Each attempt reads the message.
constexpr int64_t kLongMessageRetryMs = 3000;

bool shares_work(const MessageRequest& request) {
  return request.for_listener && (request.options & (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT)) == 0;
}

bool suits_reading_ahead(const MessageRequest& request, const MessageSelection& selection) {
  constexpr int32_t kSuitable = MQGMO_WAIT | MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT |
                                MQGMO_FAIL_IF_QUIESCING | MQGMO_CONVERT | MQGMO_ACCEPT_TRUNCATED_MSG |
                                MQGMO_NO_PROPERTIES | MQGMO_PROPERTIES_COMPATIBILITY |
                                MQGMO_PROPERTIES_FORCE_MQRFH2;
  return request.reads_ahead && (request.options & ~kSuitable) == 0 &&
         (selection.match_options & ~(MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID)) == 0;
}

}  // namespace

Status Feed::on_request(const Call& call) {
  TENACE_ASSIGN(MessageRequest request, read_message_request(call.reader()));
  const HandleId handle = request.handle;
  TENACE_TRY(check_room_for(handle));
  Consumer& consumer = consumers_[handle];
  withdraw(handle, consumer);
  if (request.selection) consumer.selection = *request.selection;
  consumer.request = request;
  // The indexes wrap.
  const bool crossed =
      consumer.deliveries > 0 && static_cast<int32_t>(consumer.last_delivery - request.last_delivery) > 0;
  consumer.unconfirmed_bytes =
      crossed ? std::max<int64_t>(consumer.unconfirmed_bytes - request.received_bytes, 0) : 0;
  consumer.room_bytes =
      suits_reading_ahead(request, consumer.selection) ? request.room_bytes - consumer.unconfirmed_bytes : 0;
  // No thread waits and nothing listens: it only tells of more room.
  if (request.reads_ahead && request.for_listener && !consumer.is_listener) return {};

  Ask& ask = consumer.ask.emplace(Ask{});
  if (call.header.has(kConfirmFlag)) ask.confirm = call.header.request;
  if (!request.for_listener && request.wait_ms >= 0) {
    ask.deadline_ms = clock_.steady_ms() + request.wait_ms;
  }
  // A delivery crossed this request on the way, and answers it.
  if (crossed) conclude(handle, consumer, MQRC_NONE);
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
    if (notification.value == Notification::kListenerRegistered) {
      TENACE_TRY(check_room_for(notification.handle));
      consumers_[notification.handle].is_listener = true;
    } else if (const auto found = consumers_.find(notification.handle); found != consumers_.end()) {
      found->second.is_listener = false;
      found->second.room_bytes = 0;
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

Status Feed::check_room_for(HandleId handle) const {
  if (consumers_.size() < kMaxAwaitedGets || consumers_.contains(handle)) return {};
  return protocol_error(
      fmt::format("one connection asks for messages on more than {} handles", kMaxAwaitedGets));
}

bool Feed::is_due(const Consumer& consumer) const {
  if (!consumer.ask || consumer.ask->state != Ask::State::kDue) return false;
  if (!consumer.request.for_listener) return true;
  return listeners_started_ && (transaction_allowed_ || !shares_work(consumer.request));
}

bool Feed::may_read_ahead(const Consumer& consumer) const {
  if (consumer.room_bytes <= 0 || (consumer.ask && consumer.ask->state != Ask::State::kDue)) return false;
  if (!consumer.is_listener) return true;
  // Another listener gets its turn only once the client has nothing left to hand out.
  return listeners_started_ && std::ranges::none_of(consumers_, [&consumer](const auto& entry) {
           const Consumer& other = entry.second;
           return &other != &consumer && other.ask && other.ask->state == Ask::State::kDue;
         });
}

// In rotation, so that one busy queue does not starve the others.
std::optional<HandleId> Feed::next_due() const {
  const auto due = [this](const auto& entry) { return is_due(entry.second) || may_read_ahead(entry.second); };
  auto next = std::find_if(consumers_.upper_bound(last_served_), consumers_.end(), due);
  if (next == consumers_.end()) next = std::ranges::find_if(consumers_, due);
  return next != consumers_.end() ? std::optional(next->first) : std::nullopt;
}

GetRequest Feed::get_request_for(const Consumer& consumer) const {
  const MessageRequest& request = consumer.request;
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
  if (!is_due(consumers_.at(handle))) return read_ahead(handle, std::move(request));
  if (const Status allowed = reader_.check(request); !allowed.ok()) {
    return on_taken(handle, {allowed.error()});
  }
  request.hold_above = kMaxUnheldMessageBytes;
  reader_.get(handle, std::move(request), [this, handle](const GetReply& reply) { on_taken(handle, reply); });
}

// Whatever it cannot have stays, with its reason, for the consumer's next ask.
void Feed::read_ahead(HandleId handle, GetRequest request) {
  const auto on_got = [this, handle](const GetReply& reply) {
    Consumer& consumer = consumers_.at(handle);
    if (reply.message && reply.outcome.reason != MQRC_TRUNCATED_MSG_FAILED) {
      responder_.session().send(encode_delivery(handle, consumer, reply));
    } else {
      consumer.room_bytes = 0;
    }
    responder_.finish();
  };
  request.options &= ~MQGMO_ACCEPT_TRUNCATED_MSG;
  request.buffer_length = std::min(request.buffer_length, kMaxUnheldMessageBytes);
  request.visible_length = [length = std::move(request.visible_length)](const Message& message) {
    return message.persistence().persistent() ? SIZE_MAX : length(message);
  };
  if (const Status allowed = reader_.check(request); !allowed.ok()) return on_got({allowed.error()});
  reader_.get(handle, std::move(request), on_got);
}

void Feed::on_taken(HandleId handle, const GetReply& reply) {
  Consumer& consumer = consumers_.at(handle);
  Ask& ask = *consumer.ask;
  const Reason reason = reply.outcome.reason;
  if (!reply.message || reason == MQRC_TRUNCATED_MSG_FAILED || reply.message->persistence().persistent())
    consumer.room_bytes = 0;
  if (reply.message && reason == MQRC_TRUNCATED_MSG_FAILED && consumer.request.max_length < 0) {
    on_too_long(handle, consumer, reply.message->body().size() + reply.omitted_bytes);
  } else if (reply.held) {
    return reader_.hand_out_held(encode_delivery(handle, consumer, reply), [this, handle] {
      conclude(handle, consumers_.at(handle), MQRC_NONE);
      responder_.finish();
    });
  } else if (reply.message) {
    responder_.session().send(encode_delivery(handle, consumer, reply));
    conclude(handle, consumer, MQRC_NONE);
  } else if (reason == MQRC_NO_MSG_AVAILABLE && !ask.confirm) {
    wait_for_message(handle, consumer);
  } else if (consumer.request.for_listener &&
             (reason == MQRC_GET_INHIBITED || reason == MQRC_STORAGE_NOT_AVAILABLE)) {
    ask.state = Ask::State::kHeldUp;
  } else {
    conclude(handle, consumer, reason);
  }
  responder_.finish();
}

// A listener hears of a failure only by the end of its socket, which others must not pay for.
void Feed::on_too_long(HandleId handle, Consumer& consumer, size_t length) {
  SocketSession& session = responder_.session();
  const bool waits = consumer.request.for_listener && session.conversations().size() > 1;
  if (!waits || !std::exchange(consumer.met_long_message, true)) {
    (void)check_length(session, length,
                       waits ? "a message listener waits, as its next message" : "a message");
  }
  if (!waits) return conclude(handle, consumer, MQRC_DATA_LENGTH_ERROR);
  consumer.ask->state = Ask::State::kHeldUp;
  consumer.ask->retry_ms = clock_.steady_ms() + kLongMessageRetryMs;
}

std::string Feed::encode_delivery(HandleId handle, Consumer& consumer, const GetReply& reply) {
  const Presented presented =
      present_message(*reply.message, consumer.request.options, consumer.selection.md.Version);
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
  append_delivery(bytes, header, delivery, responder_.session().terms().transmission_bytes);
  const auto counted = static_cast<int64_t>(
      delivery.data.size() + (delivery.md.Version == MQMD_VERSION_1 ? sizeof(MQMD1) : sizeof(MQMD)));
  consumer.unconfirmed_bytes += counted;
  consumer.room_bytes -= counted;
  consumer.met_long_message = false;
  if (shares_work(consumer.request)) transaction_allowed_ = false;
  return bytes;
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
  } else if (reason != MQRC_NONE && consumer.request.for_listener && !quiescing) {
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
    if (consumer.ask && !consumer.request.for_listener) conclude(handle, consumer, reason);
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
    if (consumer.ask->state == Ask::State::kHeldUp && (all || consumer.ask->retry_ms <= clock_.steady_ms()))
      consumer.ask->state = Ask::State::kDue;
    if (all && consumer.ask->state == Ask::State::kWaiting) {
      reader_.cancel(handle);
    }
  }
}

bool Feed::held_up() const {
  return std::ranges::any_of(consumers_, [](const auto& entry) {
    return entry.second.ask && entry.second.ask->state == Ask::State::kHeldUp;
  });
}

bool Feed::waiting() const {
  return std::ranges::any_of(consumers_, [](const auto& entry) { return entry.second.ask.has_value(); });
}

}  // namespace tenace
