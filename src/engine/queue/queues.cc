#include "engine/queue/queues.h"

#include <algorithm>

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
  occupied_.erase(queue.id);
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

std::vector<Queue*> Queues::occupied() {
  std::vector<Queue*> queues;
  std::erase_if(occupied_, [&](QueueId id) {
    Queue* queue = find(id);
    const bool stays = queue != nullptr && !queue->deleted() && queue->messages.counts().all > 0;
    if (stays) queues.push_back(queue);
    return !stays;
  });
  std::ranges::sort(queues, {}, &Queue::name);
  return queues;
}

}  // namespace tenace::core
