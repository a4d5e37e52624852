#include "engine/recovery.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace tenace::core {
namespace {

class Recovery final : public RecoveryVisitor {
 public:
  explicit Recovery(Parts& parts) : parts_(parts) {}

  Status state(StateKind kind, std::string_view key, std::string_view value) override {
    if (kind == StateKind::kChannel) {
      parts_.channel_calls.load(key, value);
    } else if (kind == StateKind::kInDoubt) {
      UnitOfWork& work = parts_.work.restore_prepared(std::string(key));
      for (ByteReader in(value); in.ok() && in.remaining() > 0;) doubted_[in.u64()] = &work;
    } else if (kind == StateKind::kBranch) {
      return restore_branch(key, value);
    } else if (kind == StateKind::kHistory) {
      parts_.history.load(key, value);
    } else if (kind == StateKind::kCluster) {
      return parts_.cluster_records.load(value);
    } else if (kind == StateKind::kDroppedQueue) {
      dropped_.insert(Disposal::marked_queue(key));
    } else {
      TENACE_ASSIGN(StoredObject stored, decode_stored_object(value));
      parts_.definitions.load(std::move(stored));
    }
    return {};
  }

  Status message(const RecoveredMessage& message) override {
    std::optional<Summary> summary = decode_summary(message.summary);
    if (!summary || summary->entry.queue == kNoQueue) {
      ++unreadable_;
      return {};
    }
    summary->entry.persistent = message.persistence == Persistence::kPersistent;
    summary->entry.work_or_backouts = message.backout_count;
    parts_.queues.arrays().entries.claim(message.slot) = summary->entry;
    if (summary->entry.grouped) places_[message.slot] = summary->place;
    if (summary->entry.shares_body) body_numbers_[message.slot] = summary->body;
    slots_.push_back(message.slot);
    return {};
  }

  void queue_messages() {
    const auto number = [&](Slot slot) { return parts_.store.number(slot); };
    // Most of a deep queue comes in order.
    const auto rest = std::ranges::is_sorted_until(slots_, {}, number);
    std::ranges::sort(rest, slots_.end(), {}, number);
    std::ranges::inplace_merge(slots_, rest, {}, number);
    for (const Slot slot : slots_) queue_message(slot, number(slot));
  }

  // What a crash left half done goes on, and what cannot be understood stays in the store.
  void tidy_up() {
    for (const QueueId id : dropped_) {
      Queue& queue = parts_.queues.find_or_create_nameless(id);
      if (queue.deleted() && id != kSharedBodiesQueue) parts_.disposal.start(queue, true);
    }
    if (unreadable_ == 0) parts_.messages.discard_unused_bodies();
    if (unreadable_ + homeless_ == 0) return;
    parts_.logger.error(
        "TEN2001",
        fmt::format("{} stored messages are set aside: {} cannot be read by this release, and {} belong to "
                    "no defined queue. They stay in the store. Run tenace verify, and check that no "
                    "newer release has used this queue manager.",
                    unreadable_ + homeless_, unreadable_, homeless_));
  }

  // Gives back to prepared branches what hung on their end before the restart.
  void resume_branches() {
    for (Branch* branch : branches_) {
      parts_.branches.on_restored(*branch);
      UnitOfWork& work = *branch->work;
      parts_.work.restore_hardened(work);
      for (const Slot slot : work.puts) parts_.retained.restore_prepared(slot, work);
      work.after_end.emplace_back([&parts = parts_, uses = branch->status.queues](bool committed) {
        for (const BranchStatus::QueueUse& use : uses) {
          Queue* queue = parts.queues.find(use.name);
          if (committed && use.puts > 0 && queue != nullptr) parts.triggers.trigger_for_backlog(*queue);
        }
      });
    }
  }

 private:
  Status restore_branch(std::string_view key, std::string_view value) {
    std::optional<BranchRecord> record = decode_branch_record(key, value);
    // Without it, puts that may yet be backed out would be delivered.
    if (!record) {
      return Error{
          MQRC_OBJECT_DAMAGED,
          "the store holds an XA transaction that this release cannot read. Check that no newer release "
          "has used this queue manager"};
    }
    Branch& branch = parts_.branches.restore(std::move(record->status));
    if (branch.work == nullptr) return {};
    branches_.push_back(&branch);
    for (const MessageNumber number : record->puts) prepared_[number] = branch.work;
    for (const MessageNumber number : record->gets) doubted_[number] = branch.work;
    return {};
  }

  void queue_message(Slot slot, MessageNumber number) {
    Summary summary{parts_.messages.entry(slot)};
    Entry& entry = summary.entry;
    if (queue_ == nullptr || queue_->id != entry.queue)
      queue_ = &parts_.queues.find_or_create_nameless(entry.queue);
    if (entry.queue == kSharedBodiesQueue) {
      bodies_[number] = slot;
    } else if (queue_->deleted() && !dropped_.contains(entry.queue)) {
      ++homeless_;
    }
    if (entry.grouped) summary.place = places_[slot];
    if (const auto doubted = doubted_.find(number); doubted != doubted_.end()) {
      entry.taken = true;
      doubted->second->gets.push_back(slot);
    } else if (const auto prepared = prepared_.find(number); prepared != prepared_.end()) {
      entry.staged = true;
      entry.work_or_backouts = prepared->second->id;
      prepared->second->puts.push_back(slot);
      prepared->second->prepared_puts.push_back(slot);
    }
    // A body is older than its copies. A copy that has lost it is set aside by the get that meets it.
    const auto body = entry.shares_body ? bodies_.find(body_numbers_[slot]) : bodies_.end();
    parts_.messages.restore_stored(*queue_, slot, summary, body != bodies_.end() ? body->second : kNoSlot);
  }

  Parts& parts_;
  std::vector<Slot> slots_;
  std::unordered_map<Slot, GroupPlace> places_;
  std::unordered_map<Slot, MessageNumber> body_numbers_;
  std::unordered_map<MessageNumber, Slot> bodies_;
  std::unordered_map<MessageNumber, UnitOfWork*> doubted_;   // Gets.
  std::unordered_map<MessageNumber, UnitOfWork*> prepared_;  // Puts.
  std::vector<Branch*> branches_;
  std::set<QueueId> dropped_;
  Queue* queue_ = nullptr;  // That of the last message.
  uint64_t unreadable_ = 0;
  uint64_t homeless_ = 0;
};

}  // namespace

Result<std::vector<RecoveredQueue>> recover(Parts& parts, const std::vector<Object>& initial) {
  Recovery recovery(parts);
  TENACE_TRY(parts.store.recover(recovery));
  recovery.queue_messages();
  if (parts.catalog.all(ObjectType::kQueueManager).empty()) {
    if (initial.empty()) {
      return Error{MQRC_OBJECT_DAMAGED,
                   "the store holds no definition of a queue manager. Run tenace verify, and check that no "
                   "newer release has used this queue manager"};
    }
    parts.definitions.save_all(initial);
  }
  recovery.tidy_up();
  parts.retained.load();
  recovery.resume_branches();
  parts.delays.load();
  parts.subscriptions.clean_up_after_restart();
  parts.held_reports.plan_round();

  std::vector<RecoveredQueue> recovered;
  for (Queue* queue : parts.queues.occupied()) {
    const MessageList::Counts& counts = queue->messages.counts();
    recovered.push_back({queue->name, counts.all - counts.depth[0], counts.depth[0]});
    queue->statistics.depth = Gauge(queue->messages.depth());
    parts.expiry.watch(*queue);
    parts.triggers.trigger_channel(*queue);
  }
  return recovered;
}

std::vector<KeptMessage> messages_to_keep(Parts& parts) {
  std::vector<KeptMessage> keep;
  std::set<Slot> bodies;
  for (const Queue* queue : parts.queues.occupied()) {
    if (queue->temporary || queue->definition->number(MQIA_NPM_CLASS) != MQNPM_CLASS_HIGH) continue;
    queue->messages.for_each([&](Slot slot) {
      const Entry& entry = parts.messages.entry(slot);
      // One that is in doubt may have arrived, and a non-persistent message must never arrive twice.
      if (entry.persistent || !entry.available()) return;
      const Slot body = parts.messages.shared_body(slot);
      if (body != kNoSlot && bodies.insert(body).second)
        keep.push_back({body, encode_summary({parts.messages.entry(body)}), 0});
      const MessageNumber body_number = body != kNoSlot ? parts.store.number(body) : 0;
      keep.push_back(
          {slot, encode_summary({entry, queue->messages.place(slot), body_number}), entry.backout_count()});
    });
  }
  return keep;
}

}  // namespace tenace::core
