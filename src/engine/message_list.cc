#include "engine/message_list.h"

namespace tenace::core {
namespace {

constexpr size_t kSlotsIndexedTogether = 256;

}  // namespace

void MessageList::append(Slot slot, const Summary& summary) {
  Entry& entry = table_.entries.claim(slot) = summary.entry;
  Level& level = levels_[entry.priority];
  entry.links = {level.last, kNoSlot};
  (level.last == kNoSlot ? level.first : table_.entries[level.last].links.next) = slot;
  level.last = slot;
  if (level.hint == kNoSlot) level.hint = slot;
  ++level.size;
  count(entry, 1);
  for (std::optional<IdIndex>* index : {&by_message_id_, &by_correlation_id_}) {
    if (*index && (*index)->crowded()) index->reset();
    if (*index) (*index)->append(slot);
  }
  if (entry.grouped) {
    const GroupPlace& place = summary.place;
    places_[slot] = {place, by_group_.emplace(std::tuple(place.group, place.sequence, place.offset), slot)};
  }
}

void MessageList::erase(Slot slot) {
  const Entry& entry = table_.entries[slot];
  const auto [previous, following] = entry.links;
  Level& level = levels_[entry.priority];
  (previous == kNoSlot ? level.first : table_.entries[previous].links.next) = following;
  (following == kNoSlot ? level.last : table_.entries[following].links.previous) = previous;
  if (level.hint == slot) level.hint = following;
  --level.size;
  count(entry, -1);
  if (by_message_id_) by_message_id_->erase(slot);
  if (by_correlation_id_) by_correlation_id_->erase(slot);
  if (entry.grouped) by_group_.erase(places_.extract(slot).mapped().second);
}

template <typename Change>
void MessageList::update(Slot slot, Change change) {
  Entry& entry = table_.entries[slot];
  count(entry, -1);
  change(entry);
  count(entry, 1);
  Slot& hint = levels_[entry.priority].hint;
  if (entry.available() && (hint == kNoSlot || store_.number(slot) < store_.number(hint))) hint = slot;
}

void MessageList::unstage(Slot slot) {
  update(slot, [](Entry& entry) {
    entry.staged = false;
    entry.work_or_backouts = 0;
  });
}

void MessageList::set_taken(Slot slot, bool taken) {
  update(slot, [&](Entry& entry) { entry.taken = taken; });
}

void MessageList::set_locked(Slot slot, bool locked) {
  update(slot, [&](Entry& entry) { entry.locked = locked; });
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

Slot MessageList::first_available(int priority) {
  Slot& hint = levels_[priority].hint;
  while (hint != kNoSlot && !table_.entries[hint].available()) hint = next(hint);
  return hint;
}

const IdIndex& MessageList::build(std::optional<IdIndex>& index, Id Entry::* id, SlotArray<Links>& links) {
  if (!index) {
    index.emplace(table_, id, links, counts_.all);
    std::vector<Slot> slots;
    for_each([&](Slot slot) {
      slots.push_back(slot);
      if (slots.size() < kSlotsIndexedTogether) return;
      index->append(slots);
      slots.clear();
    });
    index->append(slots);
  }
  return *index;
}

const IdIndex& MessageList::by_message_id() {
  return build(by_message_id_, &Entry::message_id, table_.message_id_links);
}

const IdIndex& MessageList::by_correlation_id() {
  return build(by_correlation_id_, &Entry::correlation_id, table_.correlation_id_links);
}

GroupPlace MessageList::place(Slot slot) const {
  return table_.entries[slot].grouped ? places_.at(slot).first : GroupPlace{};
}

}  // namespace tenace::core
