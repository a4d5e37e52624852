#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/executor.h"
#include "base/result.h"

namespace tenace {

// The way from the log and the store to the executor. It counts the work that is out, and holds the one
// failure after which nothing more is acknowledged. Engine thread only.
class Jobs {
 public:
  // `after_each` runs after every completion.
  Jobs(std::function<void(Lane)> after_each, std::function<void(const Error&)> on_failure)
      : after_each_(std::move(after_each)), on_failure_(std::move(on_failure)) {}

  // Without an executor, work waits for drain(). Start-up, shutdown and the offline tools run that way.
  void use(Executor* executor) { executor_ = executor; }
  bool blocking() const { return executor_ == nullptr; }
  // Runs the waiting work, and whatever it leads to, on this thread.
  void drain();

  // `done` receives what `work` returned.
  template <typename Work, typename Done>
  void run(Lane lane, Work work, Done done) {
    struct Job {
      Work work;
      Done done;
      std::optional<std::invoke_result_t<Work&>> result;
    };
    auto job = std::make_shared<Job>(Job{std::move(work), std::move(done), std::nullopt});
    submit(
        lane, [raw = job.get()] { raw->result.emplace(raw->work()); },
        [this, lane, job] {
          --outstanding_;
          job->done(std::move(*job->result));
          after_each_(lane);
        });
  }
  // As Executor::read_directly().
  bool read_directly(DirectRead request);
  // Runs `done` soon, but not inside this call.
  void defer(std::function<void()> done);

  bool busy() const { return outstanding_ > 0; }

  void fail(const Error& error);
  bool failed() const { return !failure_.ok(); }
  const Status& status() const { return failure_; }

 private:
  void submit(Lane lane, std::function<void()> work, std::function<void()> done);

  const std::function<void(Lane)> after_each_;
  const std::function<void(const Error&)> on_failure_;
  Executor* executor_ = nullptr;
  std::deque<std::pair<std::function<void()>, std::function<void()>>> waiting_;
  size_t outstanding_ = 0;
  Status failure_;
};

}  // namespace tenace
