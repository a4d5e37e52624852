#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "base/alarm.h"
#include "base/executor.h"

namespace tenace {

// Keeps long work from holding up the event loop: it runs a little in each turn, or on another thread. Its
// destruction drops the work that is left.
class Slices {
 public:
  static constexpr size_t kStepsPerSlice = 100;
  // More would only hold more half-made answers in memory.
  static constexpr size_t kMostAtOnce = 4;

  // Does a small, bounded piece, such as one object. Returns whether there is more.
  using Step = std::function<bool()>;

  Slices(Alarms& alarms, Executor& executor) : alarm_(alarms.make_alarm()), executor_(executor) {}

  // The first slice runs inside this call, so a short job is over when it returns.
  void run(Step step);

  // Calls `done(work())`. If `items` is more than a slice, `work` runs and is destroyed on another thread, so
  // it must own all that it touches.
  template <typename Work, typename Done>
  void compute(size_t items, Work work, Done done) {
    if (items <= kStepsPerSlice) return done(work());
    struct Job {
      std::optional<Work> work;
      std::optional<std::invoke_result_t<Work&>> result;
    };
    const auto job = std::make_shared<Job>(Job{std::move(work), {}});
    executor_.run(
        Lane::kReports,
        [job] {
          job->result.emplace((*job->work)());
          job->work.reset();
        },
        [job, done = std::move(done)]() mutable { done(std::move(*job->result)); });
  }

 private:
  void take_turn();

  const std::unique_ptr<Alarm> alarm_;  // Runs while there are jobs.
  Executor& executor_;
  std::deque<Step> jobs_;
};

}  // namespace tenace
