#include "support/manual_executor.h"

#include <algorithm>

namespace tenace {

void ManualExecutor::run(Lane lane, std::function<void()> work, std::function<void()> done) {
  lanes_[static_cast<size_t>(lane)].waiting.push_back({std::move(work), std::move(done)});
}

bool ManualExecutor::read_directly(DirectRead request) {
  ++direct_reads_;
  const auto bytes = std::make_shared<std::optional<SharedBytes>>();
  run(
      Lane::kRead,
      [bytes, file = request.file, offset = request.offset, count = request.count] {
        Result<std::string> read = file->read_string(offset, count);
        if (read.ok() && read->size() == count) bytes->emplace(std::move(*read));
      },
      [bytes, done = std::move(request.done)] { done(*bytes); });
  return true;
}

bool ManualExecutor::work(Queue& queue) {
  if (queue.waiting.empty()) return false;
  Job job = std::move(queue.waiting.front());
  queue.waiting.pop_front();
  job.work();
  queue.finished.push_back(std::move(job.done));
  return true;
}

bool ManualExecutor::complete(Queue& queue) {
  if (queue.finished.empty()) return false;
  const std::function<void()> done = std::move(queue.finished.front());
  queue.finished.pop_front();
  done();
  return true;
}

bool ManualExecutor::step(Lane lane) {
  Queue& queue = lanes_[static_cast<size_t>(lane)];
  return complete(queue) || work(queue);
}

bool ManualExecutor::step() {
  return std::ranges::any_of(lanes_, [](Queue& queue) { return complete(queue) || work(queue); });
}

bool ManualExecutor::step(Random& random) {
  const size_t choices = 2 * lanes_.size();
  while (!idle()) {
    const size_t choice = random.below(choices);
    Queue& queue = lanes_[choice / 2];
    if (choice % 2 == 0 ? work(queue) : complete(queue)) return true;
  }
  return false;
}

void ManualExecutor::run_all() {
  while (step()) {
  }
}

bool ManualExecutor::idle() const {
  return std::ranges::all_of(
      lanes_, [](const Queue& queue) { return queue.waiting.empty() && queue.finished.empty(); });
}

}  // namespace tenace
