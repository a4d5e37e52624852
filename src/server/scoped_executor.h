#pragma once

#include <list>
#include <memory>
#include <utility>

#include "base/executor.h"

namespace tenace {

// An executor for users that may be destroyed while their work is under way. After cancel() or destruction
// no `done` runs. The work itself still does, so it must own all that it touches.
class ScopedExecutor final : public Executor {
 public:
  explicit ScopedExecutor(Executor& executor) : executor_(executor) {}

  void run(Lane lane, std::function<void()> work, std::function<void()> done) override {
    const auto place = due_->insert(due_->end(), std::move(done));
    executor_.run(lane, std::move(work), [weak = std::weak_ptr(due_), place] {
      const auto due = weak.lock();
      if (!due) return;
      const std::function<void()> finish = std::move(*place);
      due->erase(place);
      finish();
    });
  }
  bool read_directly(DirectRead) override { return false; }
  void cancel() { due_ = std::make_shared<Completions>(); }

 private:
  using Completions = std::list<std::function<void()>>;

  Executor& executor_;
  std::shared_ptr<Completions> due_ = std::make_shared<Completions>();
};

}  // namespace tenace
