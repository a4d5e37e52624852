#pragma once

#include <array>
#include <memory>

#include "base/executor.h"

namespace tenace {

class EventLoop;

// One thread for each lane, started on its first work.
class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(EventLoop& loop);
  ~ThreadExecutor() override;

  void run(Lane lane, std::function<void()> work, std::function<void()> done) override;
  // Waits for the work under way, and drops the rest.
  void halt();

 private:
  class Worker;

  EventLoop& loop_;
  std::array<std::unique_ptr<Worker>, kLaneCount> workers_;
  bool halted_ = false;
};

}  // namespace tenace
