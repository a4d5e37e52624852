#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "base/executor.h"
#include "net/direct_reader.h"

namespace tenace {

// One thread for each lane, started on its first work.
//
// Handing a sync to its thread and back costs two wake-ups, which a lone committer waits for. So while syncs
// are quick and nothing else has wanted the loop during them, they run on the loop's own thread.
class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(EventLoop& loop);
  ~ThreadExecutor() override;

  void run(Lane lane, std::function<void()> work, std::function<void()> done) override;
  bool read_directly(DirectRead request) override;
  // Waits for the work under way, and drops the rest.
  void halt();

 private:
  class Worker;

  void hand_over(Lane lane, std::function<void()> work, std::function<void()> done);
  void run_log_job(std::function<void()> work, std::function<void()> done);
  void run_inline(std::function<void()> work, std::function<void()> done);
  void finish_inline_jobs();

  EventLoop& loop_;
  DirectReader direct_reader_{loop_};
  int log_jobs_handed_over_ = 0;
  int quiet_log_jobs_ = 0;   // In a row.
  int inline_log_jobs_ = 0;  // Still allowed before the next look.
  std::array<std::unique_ptr<Worker>, kLaneCount> workers_;
  std::vector<std::pair<std::function<void()>, std::function<void()>>> inline_jobs_;
  bool halted_ = false;
};

}  // namespace tenace
