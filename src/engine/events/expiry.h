#pragma once

#include <deque>
#include <unordered_map>

#include "engine/events/reports.h"

namespace tenace::core {

// Removes expired messages, each in one unit of work with its report if it asked for one: those that a get
// meets, those in the way of a put, and the rest a little later.
class Expiry final : public QueueObserver,
                     public ArrivalObserver,
                     public DeliveryObserver,
                     public DefinitionObserver {
 public:
  Expiry(Messages& messages, WorkTable& work, Reports& reports, Timers& timers, Budget& budget,
         const Clock& clock)
      : messages_(messages),
        work_(work),
        reports_(reports),
        timers_(timers),
        budget_(budget),
        clock_(clock) {}

  // Plans the sweep of a queue that may have messages that expire.
  void watch(Queue& queue);

  void on_available(Queue& queue, Slot slot) override;
  void make_room(Queue& queue) override;
  void on_expired(std::span<const Slot> slots) override;
  void on_queue_deleted(Queue& queue) override { sweeps_.erase(queue.id); }

 private:
  // Removes some of the queue's expired messages. Returns whether more are left.
  bool sweep(Queue& queue);
  void remove(std::vector<Slot> taken);
  void start_reporting();
  bool report_slice();
  void report(Slot slot, const Result<Message>& read);

  Messages& messages_;
  WorkTable& work_;
  Reports& reports_;
  Timers& timers_;
  Budget& budget_;
  const Clock& clock_;
  std::unordered_map<QueueId, Wakeup> sweeps_;
  std::deque<Slot> to_report_;  // Hidden meanwhile.
  bool reporting_ = false;      // Whether report_slice() is due.
  int reads_ = 0;
  int64_t reports_fail_until_ms_ = 0;
};

}  // namespace tenace::core
