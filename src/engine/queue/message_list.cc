#include "engine/queue/message_list.h"

#include <vector>

namespace tenace::core {
namespace {

constexpr size_t kSlotsIndexedTogether = 256;

}  // namespace

void Bookmark::set(MessageList& list, Slot slot) {
  if (slot == kNoSlot) return clear();
  TENACE_CHECK(list_ == nullptr || list_ == &list);
  list.arrays_.entries[slot].bookmarked = true;
  if (list_ == nullptr) {
    list_ = &list;
    place_ = list.bookmarks_.emplace(slot, this);
    return;
  }
  auto node = list.bookmarks_.extract(place_);
  node.key() = slot;
  place_ = list.bookmarks_.insert(std::move(node));
}

void Bookmark::clear() {
  if (MessageList* list = std::exchange(list_, nullptr)) list->bookmarks_.erase(place_);
}

ScanPosition::~ScanPosition() {
  if (registration_) list_.scans_.erase(*registration_);
}

void ScanPosition::pass(int priority, Slot slot) {
  if (!registration_) registration_ = list_.scans_.insert(list_.scans_.end(), this);
  passed_[priority].set(list_, slot);
}

void ScanPosition::offer(Slot slot) {
  const int priority = static_cast<int>(list_.arrays_.entries[slot].priority);
  const MessageNumber number = list_.store_.number(slot);
  const Slot behind = passed(priority);
  if (behind != kNoSlot && number <= list_.store_.number(behind))
    offered_.try_emplace({priority, number}, slot);
}

Slot ScanPosition::first_offered(int priority) {
  if (offered_.empty()) return kNoSlot;
  auto next = offered_.lower_bound({priority, 0});
  for (; next != offered_.end() && next->first.first == priority; next = offered_.erase(next)) {
    const Slot slot = next->second;
    if (list_.arrays_.entries[slot].queue != kNoQueue && list_.store_.number(slot) == next->first.second)
      return slot;
  }
  return kNoSlot;
}

void ScanPosition::drop_offered(int priority) { offered_.erase(offered_.lower_bound({priority, 0})); }

void MessageList::append(Slot slot, const Summary& summary) {
  Entry& entry = arrays_.entries.claim(slot) = summary.entry;
  Level& level = levels_[entry.priority];
  entry.links = {level.last, kNoSlot};
  (level.last == kNoSlot ? level.first : arrays_.entries[level.last].links.next) = slot;
  level.last = slot;
  ++level.size;
  count(entry, 1);

  for (std::unique_ptr<GrowingIndex>& growing : indexes_) {
    if (!growing || !growing->complete) continue;
    growing->index.append(slot);
    if (growing->index.crowded()) growing.reset();
  }
  if (entry.grouped) {
    if (!groups_) groups_ = std::make_unique<GroupIndex>(arrays_, store_, budget_);
    groups_->add(slot, summary.place);
  }
  // No scan has skipped it yet, so only these have anything to note.
  if (entry.available() && (entry.expires_wall_ms != 0 || entry.grouped)) on_available(slot);
}

void MessageList::erase(Slot slot) {
  Entry& entry = arrays_.entries[slot];
  if (entry.available()) on_hidden(slot);
  for (const std::unique_ptr<GrowingIndex>& growing : indexes_) {
    if (!growing) continue;
    const Slot built = growing->built_through[entry.priority].behind();
    if (growing->complete || (built != kNoSlot && store_.number(slot) <= store_.number(built))) {
      growing->index.erase(slot);
    }
  }
  if (entry.grouped) groups_->erase(slot);

  const auto [previous, following] = entry.links;
  if (entry.bookmarked) move_bookmarks(slot, previous);
  Level& level = levels_[entry.priority];
  TENACE_CHECK(level.size > 0);
  (previous == kNoSlot ? level.first : arrays_.entries[previous].links.next) = following;
  (following == kNoSlot ? level.last : arrays_.entries[following].links.previous) = previous;
  --level.size;
  count(entry, -1);
  entry.queue = kNoQueue;
}

void MessageList::move_bookmarks(Slot from, Slot to) {
  for (auto found = bookmarks_.find(from); found != bookmarks_.end(); found = bookmarks_.find(from)) {
    found->second->set(*this, to);
  }
}

template <typename Change>
void MessageList::update(Slot slot, Change change) {
  Entry& entry = arrays_.entries[slot];
  const bool was_available = entry.available();
  count(entry, -1);
  change(entry);
  count(entry, 1);
  if (was_available && !entry.available()) on_hidden(slot);
  if (!was_available && entry.available()) on_available(slot);
}

void MessageList::unstage(Slot slot) {
  update(slot, [](Entry& entry) {
    TENACE_CHECK(entry.staged);
    entry.staged = false;
    entry.work_or_backouts = 0;
  });
}

void MessageList::set_taken(Slot slot, bool taken) {
  update(slot, [&](Entry& entry) {
    TENACE_CHECK(entry.taken != taken);
    entry.taken = taken;
  });
}

void MessageList::set_locked(Slot slot, bool locked) {
  update(slot, [&](Entry& entry) { entry.locked = locked; });
}

void MessageList::on_available(Slot slot) {
  const Entry& entry = arrays_.entries[slot];
  if (entry.expires_wall_ms != 0) expiring_.add(slot);
  reconsider(slot);
  if (!entry.grouped) return;
  for (const Slot member : groups_->on_available(slot)) reconsider(member);
}

void MessageList::on_hidden(Slot slot) {
  const Entry& entry = arrays_.entries[slot];
  if (entry.expires_wall_ms != 0) expiring_.erase(slot);
  if (entry.grouped) groups_->on_hidden(slot);
}

void MessageList::reconsider(Slot slot) {
  Entry& entry = arrays_.entries[slot];
  if (!entry.skipped) return;
  entry.skipped = false;
  for (ScanPosition* scan : scans_) {
    budget_.spend_on_look();
    scan->offer(slot);
  }
}

void MessageList::count(const Entry& entry, int step) {
  counts_.all += step;
  if (entry.available()) counts_.available += step;
  if (entry.staged || entry.taken) counts_.uncommitted += step;
  if (!entry.taken) counts_.depth[entry.persistent] += step;
  if (entry.taken && !entry.persistent) counts_.non_persistent_taken += step;
}

uint64_t MessageList::count_from_priority(int priority) const {
  uint64_t total = 0;
  for (; priority <= kMaxPriority; ++priority) total += levels_[priority].size;
  return total;
}

ScanPosition& MessageList::front() {
  if (!front_) front_ = std::make_unique<ScanPosition>(*this);
  return *front_;
}

const IdIndex* MessageList::index(IdKind kind) {
  std::unique_ptr<GrowingIndex>& growing = indexes_[static_cast<size_t>(kind)];
  // NOLINTNEXTLINE(modernize-make-unique): the index is made in place.
  if (!growing) growing.reset(new GrowingIndex{{arrays_, store_, kind, counts_.all}});
  return growing->complete || build(*growing) ? &growing->index : nullptr;
}

bool MessageList::build(GrowingIndex& growing) {
  if (!growing.index.prepare(budget_)) return false;
  std::vector<Slot> slots;
  for (int priority = 0; priority <= kMaxPriority; ++priority) {
    Bookmark& built = growing.built_through[priority];
    for (Slot slot = after(priority, built.behind()); slot != kNoSlot;) {
      if (budget_.exhausted()) return false;
      for (slots.clear(); slot != kNoSlot && slots.size() < kSlotsIndexedTogether; slot = next(slot)) {
        budget_.spend_on_look();
        slots.push_back(slot);
      }
      growing.index.append(slots);
      built.set(*this, slots.back());
    }
  }
  for (Bookmark& built : growing.built_through) built.clear();
  return growing.complete = true;
}

}  // namespace tenace::core
