#include <algorithm>

#include <fmt/core.h>

#include "engine/queues.h"
#include "engine/triggers.h"

// Building the engine's state from the store, and handing it back at a clean stop.
namespace tenace {
namespace core {
namespace {

Error unreadable_state(const std::string& what) {
  return {MQRC_OBJECT_DAMAGED, "the store holds " + what +
                                   ". Run tenace verify, and check that no newer "
                                   "release has used this queue manager"};
}

class Recovery final : public RecoveryVisitor {
 public:
  explicit Recovery(State& state) : state_(state) {}

  Status state(StateKind kind, std::string_view key, std::string_view value) override {
    if (kind == StateKind::kChannel) {
      state_.channel_state.emplace(key, value);
    } else if (kind == StateKind::kInDoubt) {
      UnitOfWork& work = state_.in_doubt[std::string(key)];
      for (ByteReader in(value); in.remaining() > 0;) doubted_[in.u64()] = &work;
    } else {
      TENACE_ASSIGN(StoredObject stored, decode_stored_object(value));
      state_.last_queue_id = std::max(state_.last_queue_id, stored.queue_id);
      install_object(state_, std::move(stored.object), stored.queue_id);
    }
    return {};
  }

  Status message(const RecoveredMessage& message) override {
    std::optional<Summary> summary = decode_summary(message.summary);
    if (!summary) return unreadable_state("a message summary that this release cannot read");
    if (!state_.queues.contains(summary->entry.queue)) {
      return unreadable_state(
          fmt::format("a message for queue number {}, which is not defined", summary->entry.queue));
    }
    summary->entry.persistent = message.persistence == Persistence::kPersistent;
    summary->entry.work_or_backouts = message.backout_count;
    state_.table.entries.claim(message.slot) = summary->entry;
    if (summary->entry.grouped) places_[message.slot] = summary->place;
    slots_.push_back(message.slot);
    return {};
  }

  void queue_messages() {
    const auto number = [&](Slot slot) { return state_.store.number(slot); };
    // Most of a deep queue comes in order.
    const auto rest = std::ranges::is_sorted_until(slots_, {}, number);
    std::ranges::sort(rest, slots_.end(), {}, number);
    std::ranges::inplace_merge(slots_, rest, {}, number);
    for (const Slot slot : slots_) {
      Summary summary{state_.entry(slot)};
      if (summary.entry.grouped) summary.place = places_[slot];
      if (const auto doubted = doubted_.find(state_.store.number(slot)); doubted != doubted_.end()) {
        summary.entry.taken = true;
        doubted->second->gets.push_back(slot);
      }
      LocalQueue& queue = state_.queue_of(slot);
      queue.messages.append(slot, summary);
      if (summary.entry.expires_wall_ms != 0) {
        queue.earliest_expiry_ms = std::min<int64_t>(queue.earliest_expiry_ms, summary.entry.expires_wall_ms);
      }
    }
  }

 private:
  State& state_;
  std::vector<Slot> slots_;
  std::unordered_map<Slot, GroupPlace> places_;
  std::unordered_map<MessageNumber, UnitOfWork*> doubted_;
};

void install_initial(State& state, const std::vector<Object>& initial) {
  std::vector<StateChange> changes;
  for (const Object& object : initial) {
    install_object(state, object);
    changes.push_back(stored_form(state, object));
  }
  log_change(state, std::move(changes));
}

}  // namespace
}  // namespace core

Result<std::vector<RecoveredQueue>> Engine::recover(const std::vector<Object>& initial) {
  core::Recovery recovery(*state_);
  TENACE_TRY(state_->store.recover(recovery));
  recovery.queue_messages();
  if (state_->catalog.all(ObjectType::kQueueManager).empty()) {
    if (initial.empty()) return core::unreadable_state("no definition of a queue manager");
    core::install_initial(*state_, initial);
  }
  std::vector<RecoveredQueue> recovered;
  for (const auto& [name, queue] : state_->queues_by_name) {
    const core::MessageList::Counts& counts = queue->messages.counts();
    if (counts.all > 0) recovered.push_back({name, counts.all - counts.depth[0], counts.depth[0]});
    core::trigger_channel(*state_, *queue);
  }
  return recovered;
}

Status Engine::close() {
  TENACE_CHECK(state_->connections.empty());
  std::vector<KeptMessage> keep;
  for (const auto& [name, queue] : state_->queues_by_name) {
    if (queue->temporary || state_->definition(*queue).number(MQIA_NPM_CLASS) != MQNPM_CLASS_HIGH) continue;
    const core::MessageList& messages = queue->messages;
    messages.for_each([&](Slot slot) {
      const core::Entry& entry = state_->entry(slot);
      // One that is in doubt may have arrived, and a non-persistent message must never arrive twice.
      if (entry.persistent || !entry.available()) return;
      keep.push_back({slot, core::encode_summary({entry, messages.place(slot)}), entry.backout_count()});
    });
  }
  return state_->store.close(keep);
}

}  // namespace tenace
