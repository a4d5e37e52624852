#include "engine/status.h"

#include <algorithm>

#include "engine/state.h"

namespace tenace {
namespace core {
namespace {

QueueStatus status_of(State& state, const LocalQueue& queue) {
  const MessageList::Counts& counts = queue.messages.counts();
  QueueStatus status;
  status.name = queue.name;
  status.persistent_depth = counts.depth[1];
  status.non_persistent_depth = counts.depth[0];
  status.uncommitted = counts.uncommitted;
  status.non_persistent_held = counts.non_persistent_taken;
  status.input_handles = queue.input_handles;
  status.output_handles = queue.output_handles;
  status.last_put_wall_ms = queue.last_put_wall_ms;
  status.last_get_wall_ms = queue.last_get_wall_ms;
  status.puts = queue.puts;
  status.gets = queue.gets;
  status.temporary = queue.temporary;
  for (int priority = 0; priority <= kMaxPriority; ++priority) {
    const Slot first = queue.messages.first(priority);
    if (first == kNoSlot) continue;
    const int64_t put_ms = int64_t{state.entry(first).put_wall_seconds} * 1000;
    if (status.oldest_put_wall_ms == 0 || put_ms < status.oldest_put_wall_ms)
      status.oldest_put_wall_ms = put_ms;
  }
  return status;
}

}  // namespace
}  // namespace core

std::optional<QueueStatus> Engine::queue_status(const std::string& name) const {
  const core::LocalQueue* queue = state_->find_queue(name);
  return queue != nullptr ? std::optional(core::status_of(*state_, *queue)) : std::nullopt;
}

std::vector<QueueStatus> Engine::queue_statuses() const {
  std::vector<QueueStatus> statuses;
  for (const auto& [name, queue] : state_->queues_by_name)
    statuses.push_back(core::status_of(*state_, *queue));
  return statuses;
}

std::vector<ConnectionStatus> Engine::connections() const {
  std::vector<ConnectionStatus> statuses;
  for (const auto& [id, connection] : state_->connections) {
    ConnectionStatus& status =
        statuses.emplace_back(ConnectionStatus{id, connection.request, connection.work.size()});
    for (const auto& [handle_id, handle] : connection.handles) {
      status.handles.push_back({handle_id, handle.object_type, handle.name,
                                handle.queue != nullptr ? handle.queue->name : "", handle.options,
                                !handle.getters.empty()});
    }
  }
  return statuses;
}

std::optional<SubscriptionStatus> Engine::subscription_status(const std::string& name) const {
  const auto found = state_->subscriptions.find(name);
  return found == state_->subscriptions.end() ? std::nullopt : std::optional(found->second.status);
}

const Counters& Engine::counters() const { return state_->counters; }

void Engine::count_failure(Reason reason) { ++state_->counters.failed_calls[reason]; }

}  // namespace tenace
