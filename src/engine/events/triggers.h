#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "engine/definitions/definitions.h"
#include "engine/produce/producer.h"

namespace tenace::core {

// Triggering. A transmission queue tells the channel manager; any other queue sends an MQTM to its INITQ.
class Triggers final : public QueueObserver, public ArrivalObserver, public DefinitionObserver {
 public:
  Triggers(Definitions& definitions, Queues& queues, Producer& producer, WorkTable& work, Origin& origin,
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

  void set_channel_starter(std::function<void(const std::string& queue)> start) {
    start_channel_ = std::move(start);
  }

  // It may be the INITQ of others.
  void on_first_reader(const Queue& queue);
  void on_last_reader_gone(Queue& queue);
  // Triggers a queue that has enough messages and no reader. If uncommitted work hides them, it waits until
  // they show: a program that found nothing would end, and be started again.
  void trigger_for_backlog(Queue& queue);
  // Tells the channel manager of a triggered transmission queue that has messages and no reader.
  void trigger_channel(Queue& queue);

  void on_available(Queue& queue, Slot slot) override;
  Status on_arrival(Queue& queue, Slot slot, const Draft& draft, UnitOfWork& work) override;
  void on_defined(const Object& object, const Object* before) override;
  void on_queue_deleted(Queue& queue) override;

 private:
  bool has_monitor(const Object& queue) const;
  void send_later(QueueId queue);
  void send(const Queue& queue);

  const Catalog& catalog_;
  Definitions& definitions_;
  Queues& queues_;
  Producer& producer_;
  WorkTable& work_;
  Origin& origin_;
  Completions& completions_;
  RefusalLog& log_;
  const Clock& clock_;
  std::function<void(const std::string&)> start_channel_;
  std::set<QueueId> channels_due_;
  std::unordered_map<QueueId, int64_t> last_trigger_ms_;
  std::unordered_map<QueueId, WorkId> awaited_work_;  // Its end sends the queue's trigger.
  std::set<QueueId> hidden_backlogs_;
  bool sending_ = false;
};

}  // namespace tenace::core
