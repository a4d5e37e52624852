#include "engine/consume/audiences.h"

#include <algorithm>

namespace tenace::core {
namespace {

// A watcher that was told of a message usually comes for it within a round trip.
constexpr int64_t kWatcherPatienceMs = 20;
constexpr int kMarksLapsedTogether = 64;

}  // namespace

Audience& Audiences::join(Queue& queue, int32_t open_options) {
  const auto remind = [this, id = queue.id] {
    Audience& audience = audiences_.at(id);
    audience.waiters.start_round();
    schedule(id, audience);
  };
  Audience& audience =
      audiences_.try_emplace(
                    queue.id, messages_, timers_, [this, &queue] { lapse_marks(queue); }, remind)
          .first->second;
  ++audience.readers;
  if (open_options & MQOO_CO_OP) ++audience.co_op_readers;
  return audience;
}

void Audiences::leave(const Reader& reader) {
  Audience& audience = reader.audience;
  if ((reader.open_options & MQOO_CO_OP) != 0 && --audience.co_op_readers == 0) {
    audience.co_op_marks.clear();
    audience.lapses.clear();
  }
  if (--audience.readers > 0) return;
  TENACE_CHECK(audience.waiters.empty());
  audiences_.erase(reader.queue.id);
}

void Audiences::update_marks(Reader& reader, int32_t options, Slot slot) {
  Audience& audience = reader.audience;
  if (options & MQGMO_MARK_BROWSE_HANDLE) reader.marks.add(slot);
  if (options & MQGMO_MARK_BROWSE_CO_OP) {
    const int32_t lifetime_ms = catalog_.queue_manager().number(MQIA_MSG_MARK_BROWSE_INTERVAL);
    const int64_t lapse_ms = lifetime_ms < 0 ? INT64_MAX : clock_.steady_ms() + lifetime_ms;
    audience.co_op_marks.add(slot, lapse_ms);
    if (lifetime_ms >= 0) audience.lapses.emplace(lapse_ms, slot);
    if (lapse_ms < audience.lapse.due_ms()) audience.lapse.set_steady(lapse_ms);
  }
  if (((options & MQGMO_UNMARK_BROWSE_HANDLE) != 0 && reader.marks.remove(slot)) ||
      ((options & MQGMO_UNMARK_BROWSE_CO_OP) != 0 && audience.co_op_marks.remove(slot))) {
    reconsider(reader.queue, slot);
  }
}

void Audiences::lapse_marks(Queue& queue) {
  Audience& audience = audiences_.at(queue.id);
  const int64_t now_ms = clock_.steady_ms();
  auto& lapses = audience.lapses;
  for (int i = 0; i < kMarksLapsedTogether && !lapses.empty() && lapses.begin()->first <= now_ms; ++i) {
    const Slot slot = lapses.extract(lapses.begin()).mapped();
    if (audience.co_op_marks.remove_if_lapsed(slot, now_ms)) reconsider(queue, slot);
  }
  if (!lapses.empty()) audience.lapse.set_steady(lapses.begin()->first);
}

void Audiences::reconsider(Queue& queue, Slot slot) {
  queue.messages.reconsider(slot);
  on_available(queue, slot);
}

void Audiences::lock(Reader& reader, Slot slot) {
  TENACE_CHECK(!messages_.holds(reader.locked));
  reader.locked = messages_.ref(slot);
  messages_.set_locked(slot, true);
}

bool Audiences::unlock(Reader& reader) {
  const MessageRef locked = std::exchange(reader.locked, {});
  if (!messages_.holds(locked)) return false;
  messages_.set_locked(locked.slot, false);
  return true;
}

void Audiences::schedule(QueueId queue, Audience& audience) {
  if (!std::exchange(audience.is_woken, true)) woken_.push_back(queue);
}

void Audiences::on_available(Queue& queue, Slot slot) {
  if (queue.users.all == 0) return;
  const auto found = audiences_.find(queue.id);
  if (found == audiences_.end() || found->second.waiters.empty()) return;
  found->second.waiters.wake_for(messages_.entry(slot));
  schedule(queue.id, found->second);
}

void Audiences::wake_all(QueueId queue) {
  const auto found = audiences_.find(queue);
  if (found == audiences_.end() || found->second.waiters.empty()) return;
  found->second.waiters.wake_all();
  schedule(queue, found->second);
}

void Audiences::wake_all() {
  std::vector<QueueId> queues;
  for (const auto& [id, audience] : audiences_) queues.push_back(id);
  std::ranges::sort(queues);
  for (const QueueId id : queues) wake_all(id);
}

void Audiences::on_defined(const Object& object, const Object* before) {
  if (before == nullptr || object.type() != ObjectType::kQueue) return;
  const bool was_alias = before->is_queue(MQQT_ALIAS);
  const bool may_end_gets = was_alias || object.number(MQIA_INHIBIT_GET) != before->number(MQIA_INHIBIT_GET);
  const Queue* queue = queues_.find(was_alias ? before->text(MQCA_BASE_OBJECT_NAME) : object.name());
  if (may_end_gets && queue != nullptr) wake_all(queue->id);
}

Consumer* Audiences::next_woken() {
  for (; !woken_.empty(); woken_.pop_front()) {
    const auto found = audiences_.find(woken_.front());
    if (found == audiences_.end()) continue;
    Audience& audience = found->second;
    const uint64_t available = queues_.find(found->first)->messages.counts().available;
    if (Consumer* consumer = audience.waiters.next(available)) return consumer;
    audience.is_woken = false;
    if (available > 0 && audience.waiters.has_untold_watchers() && !audience.reminder.is_set()) {
      audience.reminder.set_steady(clock_.steady_ms() + kWatcherPatienceMs);
    }
  }
  return nullptr;
}

}  // namespace tenace::core
