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

Queues::Queues(const Store& store, Budget& budget, uint64_t hash_seed)
    : store_(store), budget_(budget), shared_bodies_(&find_or_create_nameless(kSharedBodiesQueue)) {
  arrays_.hash_seed = hash_seed;
}

Queue& Queues::create(const Object& definition, QueueId id) {
  while (id == kNoQueue || by_id_.contains(id)) id = ++last_id_;
  last_id_ = std::max(last_id_, id);
  Queue& queue = by_id_.try_emplace(id, id, definition.name(), arrays_, store_, budget_).first->second;
  queue.definition = &definition;
  TENACE_CHECK(by_name_.emplace(queue.name, &queue).second);
  return queue;
}

Queue& Queues::find_or_create_nameless(QueueId id) {
  return by_id_.try_emplace(id, id, "", arrays_, store_, budget_).first->second;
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
    if (const Queue* queue = find(id); queue != nullptr && is_unused(*queue)) by_id_.erase(id);
  }
  released_.clear();
}

Queue* Queues::find(QueueId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &found->second;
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
