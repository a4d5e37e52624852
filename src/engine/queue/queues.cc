#include "engine/queue/queues.h"

#include <algorithm>
#include <utility>

namespace tenace::core {
namespace {

bool is_unused(const Queue& queue) {
  return queue.deleted() && queue.users.all == 0 && queue.users.tasks == 0 && queue.held() == 0 &&
         queue.id != kSharedBodiesQueue;
}

}  // namespace

void Queue::count_get(bool persistent, size_t bytes, int64_t put_wall_ms, int64_t now_wall_ms) {
  // The put's time has only hundredths, so this one is cut likewise, or the mean would be 5 ms too long.
  const int64_t waited_ms = std::max<int64_t>(now_wall_ms / 10 * 10 - put_wall_ms, 0);
  count(counts::kGets, persistent);
  count(counts::kGetBytes, persistent, bytes);
  statistics.tally.add(counts::kQueueTimeMs, persistent, waited_ms);
  statistics.queue_time_us.add(waited_ms * 1000);
  statistics.last_get_wall_ms = now_wall_ms;
  statistics.depth.set(messages.depth());
}

QueuePeriod Queue::take_period(int64_t now_steady_ms) {
  const uint64_t puts = statistics.tally.sum(counts::kPuts), gets = statistics.tally.sum(counts::kGets);
  statistics.depth.set(messages.depth());
  return {
      static_cast<uint64_t>(now_steady_ms - std::exchange(statistics.period_start_ms, now_steady_ms)) / 1000,
      statistics.depth.take(Gauge::kPerformanceEvents).high,
      puts - std::exchange(statistics.puts_before, puts), gets - std::exchange(statistics.gets_before, gets)};
}

Queues::Queues(const Store& store, Budget& budget, Tally& total, uint64_t hash_seed)
    : store_(store),
      budget_(budget),
      total_(total),
      shared_bodies_(&find_or_create_nameless(kSharedBodiesQueue)) {
  arrays_.hash_seed = hash_seed;
}

Queue& Queues::create(const Object& definition, QueueId id) {
  while (id == kNoQueue || by_id_.contains(id)) id = ++last_id_;
  last_id_ = std::max(last_id_, id);
  Queue& queue =
      by_id_.try_emplace(id, id, definition.name(), arrays_, store_, budget_, total_).first->second;
  queue.definition = &definition;
  TENACE_CHECK(by_name_.emplace(queue.name, &queue).second);
  return queue;
}

Queue& Queues::find_or_create_nameless(QueueId id) {
  return by_id_.try_emplace(id, id, "", arrays_, store_, budget_, total_).first->second;
}

void Queues::mark_deleted(Queue& queue) {
  TENACE_CHECK(by_name_.erase(queue.name) == 1);
  queue.definition = nullptr;
  occupied_.erase(queue.name);
}

void Queues::release(Queue& queue) {
  if (is_unused(queue)) released_.push_back(queue.id);
}

void Queues::collect() {
  for (const QueueId id : released_) {
    if (const Queue* queue = find(id); queue == nullptr || !is_unused(*queue)) continue;
    last_found_ = nullptr;
    by_id_.erase(id);
  }
  released_.clear();
}

Queue* Queues::look_up(QueueId id) {
  const auto found = by_id_.find(id);
  return last_found_ = found == by_id_.end() ? nullptr : &found->second;
}

Queue* Queues::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

void Queues::note_occupied(Queue& queue) {
  if (!queue.deleted() && !std::exchange(queue.noted_as_occupied, true))
    occupied_.emplace(queue.name, &queue);
}

std::vector<Queue*> Queues::occupied(std::string_view after, size_t most) {
  std::vector<Queue*> queues;
  for (auto next = occupied_.upper_bound(after); next != occupied_.end() && queues.size() < most;) {
    Queue& queue = *next->second;
    queue.noted_as_occupied = queue.messages.counts().all > 0;
    if (queue.noted_as_occupied) queues.push_back(&queue);
    next = queue.noted_as_occupied ? std::next(next) : occupied_.erase(next);
  }
  return queues;
}

}  // namespace tenace::core
