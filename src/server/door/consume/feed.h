#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "base/clock.h"
#include "server/door/consume/message_reader.h"
#include "wire/consumer_flows.h"

namespace tenace {

// Hands messages to one conversation of IBM's client, which asks for them with REQUEST_MSGS.
//
// A message is taken only by a get that does not wait, in turn with the conversation's calls. So none can
// slip into the unit of work between a client's decision to commit and the commit. Waiting takes nothing.
//
// A consumer that reads ahead is also sent the non-persistent messages at the head of its queue, while it has
// room. Any other message goes only to a consumer that has used those up and asks.
class Feed {
 public:
  Feed(Responder& responder, MessageReader& reader, const Clock& clock)
      : responder_(responder), reader_(reader), clock_(clock) {}

  // Each takes its turn as a call, and is over when it returns.
  Status on_request(const Call& call);
  Status on_notification(const Call& call);

  // The consumer that a get should be tried for now, if any.
  std::optional<HandleId> next_due() const;
  // Ends in Responder::finish().
  void take(HandleId handle);

  void on_closed(HandleId handle);
  // Ends the get in which an application thread waits.
  void wake(Reason reason);
  // Fails every get and listener.
  void fail_all(Reason reason);
  // Makes consumers try again: all of them, or the listeners whose trouble may have passed.
  void recheck(bool all);
  bool waiting() const;
  // Whether a listener depends on recheck().
  bool held_up() const;

 private:
  // Credit for one message.
  struct Ask {
    std::optional<uint32_t> confirm;  // The request id under which the client waits for the outcome.
    int64_t deadline_ms = INT64_MAX;
    enum class State : uint8_t { kDue, kWaiting, kHeldUp } state = State::kDue;
    int64_t retry_ms = 0;  // When it is held up.
  };
  struct Consumer {
    MessageRequest request;  // The latest.
    MessageSelection selection;
    std::optional<Ask> ask;
    bool is_listener = false;
    bool met_long_message = false;
    int64_t room_bytes = 0;         // For reading ahead.
    int64_t unconfirmed_bytes = 0;  // Sent, and not yet counted by the client.
    uint32_t deliveries = 0;
    uint32_t last_delivery = 0;  // Its index in the conversation.
    uint64_t wait_number = 0;    // Tells the current wait from those that were given up.
  };

  Status check_room_for(HandleId handle) const;
  bool is_due(const Consumer& consumer) const;
  bool may_read_ahead(const Consumer& consumer) const;
  void read_ahead(HandleId handle, GetRequest request);
  GetRequest get_request_for(const Consumer& consumer) const;
  void on_taken(HandleId handle, const GetReply& reply);
  void on_too_long(HandleId handle, Consumer& consumer, size_t length);
  std::string encode_delivery(HandleId handle, Consumer& consumer, const GetReply& reply);
  void wait_for_message(HandleId handle, Consumer& consumer);
  void conclude(HandleId handle, Consumer& consumer, Reason reason);
  void withdraw(HandleId handle, Consumer& consumer);
  void notify(uint32_t request, const Notification& notification);

  Responder& responder_;
  MessageReader& reader_;
  const Clock& clock_;
  std::map<HandleId, Consumer> consumers_;
  HandleId last_served_ = 0;
  uint32_t deliveries_ = 0;
  bool listeners_started_ = false;
  // Listeners share one unit of work, so after each delivery none gets a message until the client allows it.
  // One that only browses, as a connection consumer's does, has no part in that.
  bool transaction_allowed_ = false;
};

}  // namespace tenace
