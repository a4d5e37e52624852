#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "engine/consume/handover.h"
#include "engine/definitions/definitions.h"
#include "engine/events/event_sender.h"

namespace tenace::core {

// Queue depth and service interval events. They need PERFMEV(ENABLED). Each turns itself off and its opposite
// on, so a queue that hovers at a limit sends one event and not a stream.
class PerformanceEvents final : public ArrivalObserver, public DeliveryObserver, public DefinitionObserver {
 public:
  PerformanceEvents(Definitions& definitions, Queues& queues, EventSender& sender, Completions& completions,
                    const Clock& clock)
      : definitions_(definitions),
        queues_(queues),
        sender_(sender),
        completions_(completions),
        clock_(clock) {}

  Status on_arrival(Queue& queue, Slot, const Draft&, UnitOfWork&) override {
    if (enabled_) check_call(queue, false);
    return {};
  }
  Status on_delivery(Queue& queue, const Message&, UnitOfWork&) override {
    if (enabled_) check_call(queue, true);
    return {};
  }
  void on_refused_as_full(Queue& queue) override {
    if (enabled_) check_depth(queue, MQRC_Q_FULL);
  }
  void on_defined(const Object& object, const Object* before) override;
  void on_queue_deleted(Queue& queue) override { waiting_since_ms_.erase(queue.id); }

 private:
  void check_call(Queue& queue, bool is_get);
  void check_depth(Queue& queue, Reason reason);
  void check_service(Queue& queue, bool is_get);
  void raise(Queue& queue, Reason reason);

  Definitions& definitions_;
  Queues& queues_;
  EventSender& sender_;
  Completions& completions_;
  const Clock& clock_;
  bool enabled_ = false;
  std::set<std::pair<QueueId, bool>> turning_off_;  // The second is true for a service interval event.
  // The service timer: since the last get, or since a put to the empty queue.
  std::unordered_map<QueueId, int64_t> waiting_since_ms_;
};

}  // namespace tenace::core
