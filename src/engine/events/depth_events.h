#pragma once

#include <unordered_map>

#include "engine/consume/handover.h"
#include "engine/definitions/definitions.h"
#include "engine/produce/producer.h"

namespace tenace::core {

// Queue depth events, on SYSTEM.ADMIN.PERFM.EVENT. They need PERFMEV(ENABLED). Each turns itself off and its
// opposite on, so a queue that hovers at a limit sends one event and not a stream.
class DepthEvents final : public ArrivalObserver, public DeliveryObserver, public DefinitionObserver {
 public:
  DepthEvents(Definitions& definitions, Queues& queues, Producer& producer, WorkTable& work, Origin& origin,
              Completions& completions, RefusalLog& log, const Clock& clock)
      : catalog_(definitions.catalog()),
        definitions_(definitions),
        queues_(queues),
        producer_(producer),
        work_(work),
        origin_(origin),
        completions_(completions),
        log_(log),
        clock_(clock) {}

  Status on_arrival(Queue& queue, Slot, const Draft&, UnitOfWork&) override {
    if (enabled_) check(queue, MQRC_Q_DEPTH_HIGH);
    return {};
  }
  Status on_delivery(Queue& queue, const Message&, UnitOfWork&) override {
    if (enabled_) check(queue, MQRC_Q_DEPTH_LOW);
    return {};
  }
  void on_refused_as_full(Queue& queue) override {
    if (enabled_) check(queue, MQRC_Q_FULL);
  }
  void on_defined(const Object& object, const Object* before) override;
  void on_erasing(const Object& object) override;

 private:
  // Each event reports the figures since the last one.
  struct Period {
    int64_t start_ms = 0;
    uint64_t puts_before = 0;
    uint64_t gets_before = 0;
    bool event_due = false;
  };

  void check(Queue& queue, Reason reason);
  std::string take_event(Queue& queue, Period& period, Reason reason);
  void rearm(const Queue& queue, Reason reason);
  Status send(std::string event);

  const Catalog& catalog_;
  Definitions& definitions_;
  Queues& queues_;
  Producer& producer_;
  WorkTable& work_;
  Origin& origin_;
  Completions& completions_;
  RefusalLog& log_;
  const Clock& clock_;
  bool enabled_ = false;
  std::unordered_map<std::string, Period> periods_;  // By queue, from its first event.
};

}  // namespace tenace::core
