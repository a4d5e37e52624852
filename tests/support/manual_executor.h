#pragma once

#include <array>
#include <deque>
#include <functional>

#include "base/executor.h"
#include "base/random.h"

namespace tenace {

// Runs nothing until it is told to, and then on the calling thread.
class ManualExecutor final : public Executor {
 public:
  void run(Lane lane, std::function<void()> work, std::function<void()> done) override;
  // On the read lane.
  bool read_directly(DirectRead request) override;

  // One step is the work of a job or its completion. Each returns false if there was nothing to do.
  bool step(Lane lane);
  bool step();
  // Any step that threads could take next: a lane may run ahead of its completions.
  bool step(Random& random);

  void run_all();
  bool idle() const;
  size_t direct_reads() const { return direct_reads_; }

 private:
  struct Job {
    std::function<void()> work;
    std::function<void()> done;
  };
  struct Queue {
    std::deque<Job> waiting;
    std::deque<std::function<void()>> finished;
  };

  static bool work(Queue& queue);
  static bool complete(Queue& queue);

  std::array<Queue, kLaneCount> lanes_;
  size_t direct_reads_ = 0;
};

}  // namespace tenace
