#pragma once

#include "engine/calls/connection.h"
#include "engine/events/event_sender.h"

namespace tenace::core {

// Counts the outcomes of calls, and raises the events that they give: authority, inhibit, local and remote.
class CallMonitor final : public DefinitionObserver {
 public:
  // What a call is about. It is taken before the call, which may close the handle.
  struct Subject {
    int32_t object_type = MQOT_NONE;
    Queue* queue = nullptr;

    static Subject of(const Result<Handle*>& handle) {
      return handle.ok() ? Subject{(*handle)->object_type, (*handle)->route.queue()} : Subject{};
    }
  };

  CallMonitor(const Catalog& catalog, Activity& activity, EventSender& sender)
      : catalog_(catalog), activity_(activity), sender_(sender) {}

  // It is asked at every get, so the switch is kept at hand.
  bool reports_inhibition() const { return reports_inhibition_; }
  void on_defined(const Object& object, const Object*) override {
    if (object.type() == ObjectType::kQueueManager)
      reports_inhibition_ = wants_event(catalog_, MQRC_GET_INHIBITED);
  }

  void count(Count count, size_t index = 0) { activity_.tally.add(count, index); }
  void count(counts::ObjectVerb verb, const Subject& subject, bool failed);

  void on_connect(const ConnectRequest& caller, const Status& admitted);
  // A door has refused it. `qualifier` is an MQRQ_*.
  void on_refused(const ConnectRequest& caller, int32_t qualifier, std::string_view claimed_user);
  void on_disconnect(counts::Disconnection how);
  void on_open(const ConnectRequest& caller, const OpenRequest& request, const Status& status);
  void on_close_refused(const ConnectRequest& caller, const Handle& handle);
  // `handle` is null if it could not be had.
  void on_put(const ConnectRequest& caller, const Handle* handle, bool is_put1, const PutRequest& request,
              const PutReply& reply);
  void on_publish(bool is_put1, size_t bytes, const PutReply& reply);
  void on_inhibited(const ConnectRequest& caller, const Handle& handle, Reason reason);
  void on_subscribe(const ConnectRequest& caller, const SubscribeRequest& request, bool is_new,
                    const Status& status, bool for_destination);

 private:
  // None if no event is wanted for this outcome. `scope` is the least AUTHEVSC that reports a success.
  std::optional<Event> authority_event(const ConnectRequest& caller, Reason reason, int32_t scope,
                                       int32_t if_refused, int32_t if_allowed) const;

  const Catalog& catalog_;
  Activity& activity_;
  EventSender& sender_;
  bool reports_inhibition_ = false;
};

}  // namespace tenace::core
