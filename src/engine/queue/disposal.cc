#include "engine/queue/disposal.h"

#include "base/byte_io.h"

namespace tenace::core {

StateChange Disposal::marker(QueueId queue) {
  std::string key;
  ByteWriter(key).u32(queue);
  return {StateKind::kDroppedQueue, std::move(key), ""};
}

QueueId Disposal::marked_queue(std::string_view key) { return ByteReader(key).u32(); }

void Disposal::start(Queue& queue, bool is_marked) {
  TENACE_CHECK(queue.deleted());
  if (queue.held() == 0 && !is_marked) return queues_.release(queue);
  ++queue.users.tasks;
  positions_.try_emplace(queue.id, queue.messages);
  timers_.start([this, &queue, is_marked] {
    if (!run_slice(queue, positions_.at(queue.id))) return false;
    positions_.erase(queue.id);
    if (is_marked) messages_.discard({}, {{StateKind::kDroppedQueue, marker(queue.id).key, std::nullopt}});
    --queue.users.tasks;
    queues_.release(queue);
    return true;
  });
}

bool Disposal::run_slice(Queue& queue, ScanPosition& position) {
  std::vector<Slot> slots;
  const auto collect = [&](Slot slot) {
    budget_.spend_on_message();
    slots.push_back(slot);
  };
  for (; !queue.set_aside.empty() && !budget_.exhausted(); queue.set_aside.pop_back()) {
    collect(queue.set_aside.back());
  }
  for (int priority = 0; priority <= kMaxPriority; ++priority) {
    Slot slot = queue.messages.after(priority, position.passed(priority));
    for (; slot != kNoSlot && !budget_.exhausted(); slot = queue.messages.next(slot)) {
      const Entry& entry = messages_.entry(slot);
      if (!entry.staged && !entry.taken) collect(slot);
      position.pass(priority, slot);
    }
  }
  const bool is_finished = !budget_.exhausted();
  messages_.discard(slots);
  return is_finished;
}

}  // namespace tenace::core
