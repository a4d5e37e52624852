#include "engine/timers/timers.h"

#include <algorithm>
#include <utility>

namespace tenace::core {

void Wakeup::set(Index& index, int64_t due_ms) {
  cancel();
  index_ = &index;
  place_ = index.emplace(due_ms, this);
}

void Wakeup::cancel() {
  if (Index* index = std::exchange(index_, nullptr)) index->erase(place_);
}

void Timers::ring_due(Wakeup::Index& index, int64_t now_ms) {
  while (!index.empty() && index.begin()->first <= now_ms && !budget_.exhausted()) {
    budget_.spend_on_message();
    Wakeup& wakeup = *index.begin()->second;
    wakeup.cancel();
    const std::function<void()> ring = wakeup.ring_;
    ring();
  }
}

void Timers::ring_due() {
  ring_due(steady_, clock_.steady_ms());
  if (!wall_.empty()) ring_due(wall_, clock_.wall_ms());
}

void Timers::run_tasks() {
  for (size_t left = tasks_.size(); left > 0 && !budget_.exhausted(); --left) {
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    if (!task()) tasks_.push_back(std::move(task));
  }
}

int64_t Timers::next_due_ms() const {
  if (has_tasks()) return clock_.steady_ms();
  int64_t due_ms = steady_.empty() ? INT64_MAX : steady_.begin()->first;
  if (!wall_.empty()) {
    due_ms =
        std::min(due_ms, clock_.steady_ms() + std::max<int64_t>(0, wall_.begin()->first - clock_.wall_ms()));
  }
  return due_ms;
}

}  // namespace tenace::core
