#include "engine/id_index.h"

#include <bit>

#include "base/random.h"

namespace tenace::core {

IdIndex::IdIndex(MessageTable& table, Id Entry::* id, SlotArray<Links>& links, size_t expected)
    : table_(table), id_(id), links_(links), heads_(expected * 2 / 3 + 16, kNoSlot) {}

size_t IdIndex::bucket(const Id& id, int priority) const {
  uint64_t hash = table_.hash_seed + static_cast<uint64_t>(priority);
  for (const uint64_t word : std::bit_cast<std::array<uint64_t, 3>>(id))
    hash = SeededRandom(hash ^ word).next();
  return (hash >> 32) * heads_.size() >> 32;
}

void IdIndex::append(Slot slot) {
  const Entry& entry = table_.entries[slot];
  if (is_none(entry.*id_)) return;
  Slot& head = heads_[bucket(entry.*id_, entry.priority)];
  Links& links = links_.claim(slot) = Links{slot, kNoSlot};
  if (head == kNoSlot) {
    head = slot;
  } else {
    links.previous = links_[head].previous;
    links_[links.previous].next = slot;
    links_[head].previous = slot;
  }
  ++size_;
}

void IdIndex::erase(Slot slot) {
  const Entry& entry = table_.entries[slot];
  if (is_none(entry.*id_)) return;
  Slot& head = heads_[bucket(entry.*id_, entry.priority)];
  const Links links = links_[slot];
  links_[links.next == kNoSlot ? head : links.next].previous = links.previous;
  (slot == head ? head : links_[links.previous].next) = links.next;
  --size_;
}

}  // namespace tenace::core
