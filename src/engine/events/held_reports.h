#pragma once

#include <optional>

#include "engine/events/reports.h"

namespace tenace::core {

// Goes through the held reports now and then, and sends on each that has somewhere to go.
class HeldReports final : public QueueObserver {
 public:
  HeldReports(Queues& queues, Messages& messages, Producer& producer, WorkTable& work, Timers& timers,
              Budget& budget)
      : queues_(queues),
        messages_(messages),
        producer_(producer),
        work_(work),
        timers_(timers),
        budget_(budget),
        next_round_(timers, [this] { start_round(); }) {}

  // Plans a round, if there are any: for after a restart.
  void plan_round();

  void on_available(Queue& queue, Slot slot) override;

 private:
  void start_round();
  void go_on_later();
  // Returns whether it has finished, or waits for a read.
  bool run_slice();
  void retry(MessageRef held, const Result<Message>& read);

  Queues& queues_;
  Messages& messages_;
  Producer& producer_;
  WorkTable& work_;
  Timers& timers_;
  Budget& budget_;
  Wakeup next_round_;
  int64_t pause_ms_ = 0;
  Queue* queue_ = nullptr;  // During a round.
  int priority_ = kMaxPriority;
  Bookmark passed_;
};

}  // namespace tenace::core
