#pragma once

#include <map>
#include <optional>

#include "engine/events/delayed_message.h"
#include "engine/events/reports.h"
#include "engine/pubsub/publisher.h"

namespace tenace::core {

// Delivery delay. A delayed put is checked against its destination, which has decided its persistence, and
// waits on kDelayQueue. When it is due, one unit of work takes it from there and delivers it.
class Delays final : public QueueObserver, public DefinitionObserver {
 public:
  Delays(const Catalog& catalog, Queues& queues, Messages& messages, Producer& producer, Publisher& publisher,
         Reports& reports, WorkTable& work, Timers& timers, Budget& budget, RefusalLog& log,
         const Clock& clock)
      : catalog_(catalog),
        queues_(queues),
        messages_(messages),
        producer_(producer),
        publisher_(publisher),
        reports_(reports),
        work_(work),
        timers_(timers),
        budget_(budget),
        log_(log),
        clock_(clock),
        next_due_(timers, [this] { go_on(); }) {}

  // Indexes what a restart found.
  void load();
  // In place of Producer::deliver() or Publisher::publish().
  Status put(const OpenRoute& destination, const PutRequest& request, Draft draft, UnitOfWork& work);

  void on_available(Queue& queue, Slot slot) override;
  void on_queue_deleted(Queue& queue) override;

 private:
  using Due = std::pair<int64_t, MessageNumber>;

  void schedule(Slot slot);
  // Forgets those that were cancelled. Returns whether it has finished.
  bool prune_slice();
  void go_on();
  // Returns whether it has finished, or waits for the disk.
  bool run_slice();
  void move(Slot slot, const Result<Message>& read);
  Status deliver(DelayedMessage& message, UnitOfWork& work);
  Status dispose_of(const DelayedMessage& message, const Error& cause, UnitOfWork& work);

  const Catalog& catalog_;
  Queues& queues_;
  Messages& messages_;
  Producer& producer_;
  Publisher& publisher_;
  Reports& reports_;
  WorkTable& work_;
  Timers& timers_;
  Budget& budget_;
  RefusalLog& log_;
  const Clock& clock_;
  // By time, and then in the order of their puts. It can name messages that someone has got since.
  std::map<Due, Slot> due_;
  std::optional<Due> pruned_to_;  // While it is being pruned.
  Wakeup next_due_;
  int64_t not_before_ms_ = 0;  // While one that could not be delivered is put back.
  bool running_ = false;       // A slice is due, or a read is under way. One at a time keeps their order.
  size_t bytes_in_flight_ = 0;
};

}  // namespace tenace::core
