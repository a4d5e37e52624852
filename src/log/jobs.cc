#include "log/jobs.h"

namespace tenace {

void Jobs::drain() {
  while (!waiting_.empty()) {
    const auto [work, done] = std::move(waiting_.front());
    waiting_.pop_front();
    work();
    done();
  }
}

bool Jobs::read_directly(DirectRead request) {
  request.done = [this, done = std::move(request.done)](std::optional<SharedBytes> bytes) {
    --outstanding_;
    done(std::move(bytes));
  };
  if (blocking() || !executor_->read_directly(std::move(request))) return false;
  ++outstanding_;
  return true;
}

void Jobs::defer(std::function<void()> done) {
  run(Lane::kLog, [] { return true; }, [done = std::move(done)](bool) { done(); });
}

void Jobs::fail(const Error& error) {
  if (failed()) return;
  failure_ = error;
  on_failure_(error);
}

void Jobs::submit(Lane lane, std::function<void()> work, std::function<void()> done) {
  ++outstanding_;
  if (blocking()) {
    waiting_.emplace_back(std::move(work), std::move(done));
  } else {
    executor_->run(lane, std::move(work), std::move(done));
  }
}

}  // namespace tenace
