#pragma once

#include <bit>
#include <span>

#include "engine/common/budget.h"
#include "engine/queue/entry.h"

namespace tenace::core {

enum class IdKind : uint8_t { kMessageId, kCorrelationId, kToken };

// Finds one queue's messages by MsgId, CorrelId or token, for about 11 bytes each. It is a hash table on id
// and priority, whose chains keep the order of insertion. A chain can hold other ids too: the caller
// compares.
class IdIndex {
 public:
  IdIndex(SlotArrays& arrays, const Store& store, IdKind kind, size_t expected)
      : arrays_(arrays),
        store_(store),
        kind_(kind),
        links_(arrays.id_links[static_cast<size_t>(kind)]),
        buckets_(expected * 2 / 3 + 16) {}

  static Id token_id(MessageNumber token) { return std::bit_cast<Id>(std::array<uint64_t, 3>{token}); }
  Id id_of(Slot slot) const {
    if (kind_ == IdKind::kToken) return token_id(store_.number(slot));
    const Entry& entry = arrays_.entries[slot];
    return kind_ == IdKind::kMessageId ? entry.message_id : entry.correlation_id;
  }

  // Makes the empty table, as far as the budget goes. Nothing else may be called until it returns true.
  bool prepare(Budget& budget);

  // The slot must come after every indexed one of its priority. An id of all zeros is left out.
  void append(Slot slot);
  // The same for each slot in turn. It is quicker, because it waits for several parts of memory at once.
  void append(std::span<const Slot> slots);
  void erase(Slot slot);

  // Whether the chains have grown so long that the owner should build a larger index.
  bool crowded() const { return size_ > 3 * buckets_; }

  Slot first(const Id& id, int priority) const { return heads_[bucket(id, priority)]; }
  Slot next(Slot slot) const { return links_[slot].next; }

 private:
  Slot bucket(const Id& id, int priority) const;
  // Null if its id is all zeros.
  Slot* head_of(Slot slot);
  void link(Slot slot, Slot& head);

  SlotArrays& arrays_;
  const Store& store_;
  IdKind kind_;
  SlotArray<Links>& links_;  // A head's `previous` is its chain's tail.
  SlotArray<Slot> heads_;
  size_t buckets_;
  Slot prepared_ = 0;
  size_t size_ = 0;
};

}  // namespace tenace::core
