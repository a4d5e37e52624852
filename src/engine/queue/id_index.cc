#include "engine/queue/id_index.h"

#include <bit>
#include <vector>

#include "base/random.h"

namespace tenace::core {

bool IdIndex::prepare(Budget& budget) {
  constexpr Slot kBucketsPerLook = 32;
  for (; prepared_ < buckets_; ++prepared_) {
    if (prepared_ % kBucketsPerLook == 0) {
      if (budget.exhausted()) return false;
      budget.spend_on_look();
    }
    heads_.claim(prepared_) = kNoSlot;
  }
  return true;
}

Slot IdIndex::bucket(const Id& id, int priority) const {
  uint64_t hash = arrays_.hash_seed + static_cast<uint64_t>(priority);
  for (const uint64_t word : std::bit_cast<std::array<uint64_t, 3>>(id))
    hash = SeededRandom(hash ^ word).next();
  return static_cast<Slot>((hash >> 32) * buckets_ >> 32);
}

Slot* IdIndex::head_of(Slot slot) {
  const Id id = id_of(slot);
  return is_none(id) ? nullptr : &heads_[bucket(id, arrays_.entries[slot].priority)];
}

void IdIndex::append(Slot slot) {
  if (Slot* head = head_of(slot)) link(slot, *head);
}

void IdIndex::append(std::span<const Slot> slots) {
  std::vector<std::pair<Slot, Slot*>> heads;
  heads.reserve(slots.size());
  for (const Slot slot : slots) {
    if (Slot* head = head_of(slot)) __builtin_prefetch(heads.emplace_back(slot, head).second);
  }
  for (const auto& [slot, head] : heads) {
    if (*head != kNoSlot) __builtin_prefetch(&links_[*head]);
  }
  for (const auto& [slot, head] : heads) link(slot, *head);
}

void IdIndex::link(Slot slot, Slot& head) {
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
  Slot* const head = head_of(slot);
  if (head == nullptr) return;
  const Links links = links_[slot];
  links_[links.next == kNoSlot ? *head : links.next].previous = links.previous;
  (slot == *head ? *head : links_[links.previous].next) = links.next;
  --size_;
}

}  // namespace tenace::core
