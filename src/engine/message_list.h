#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "engine/id_index.h"
#include "engine/limits.h"

namespace tenace::core {

// One queue's messages in delivery order: by priority, then by arrival. A message keeps its position while a
// unit of work hides it, so a backout restores the order by itself.
class MessageList {
 public:
  struct Counts {
    uint64_t all = 0;
    uint64_t available = 0;
    uint64_t uncommitted = 0;
    std::array<uint64_t, 2> depth{};  // By persistence: everything that is not taken.
    uint64_t non_persistent_taken = 0;
  };

  MessageList(MessageTable& table, const Store& store) : table_(table), store_(store) {}

  void append(Slot slot, const Summary& summary);
  void erase(Slot slot);
  void unstage(Slot slot);
  void set_taken(Slot slot, bool taken);
  void set_locked(Slot slot, bool locked);

  const Counts& counts() const { return counts_; }
  uint64_t depth() const { return counts_.depth[0] + counts_.depth[1]; }
  uint64_t count_from_priority(int priority) const;

  Slot first(int priority) const { return levels_[priority].first; }
  // Skips the hidden messages at the front, and remembers how far it got.
  Slot first_available(int priority);
  Slot next(Slot slot) const { return table_.entries[slot].links.next; }

  // In delivery order. `visit` must not add or erase.
  template <typename Visitor>
  void for_each(Visitor visit) const {
    for (int priority = kMaxPriority; priority >= 0; --priority) {
      for (Slot slot = first(priority); slot != kNoSlot; slot = next(slot)) visit(slot);
    }
  }

  // Each index is built when a get first asks for it, so a queue that is read in order pays nothing.
  const IdIndex& by_message_id();
  const IdIndex& by_correlation_id();

  GroupPlace place(Slot slot) const;
  using GroupIndex = std::multimap<std::tuple<Id, int32_t, int32_t>, Slot>;  // By group, sequence, offset.
  const GroupIndex& by_group() const { return by_group_; }

 private:
  struct Level {
    Slot first = kNoSlot;
    Slot last = kNoSlot;
    Slot hint = kNoSlot;  // No message in front of it is available.
    uint64_t size = 0;
  };

  template <typename Change>
  void update(Slot slot, Change change);
  void count(const Entry& entry, int step);
  const IdIndex& build(std::optional<IdIndex>& index, Id Entry::* id, SlotArray<Links>& links);

  MessageTable& table_;
  const Store& store_;
  std::array<Level, kMaxPriority + 1> levels_;
  Counts counts_;
  std::optional<IdIndex> by_message_id_;
  std::optional<IdIndex> by_correlation_id_;
  std::unordered_map<Slot, std::pair<GroupPlace, GroupIndex::iterator>> places_;
  GroupIndex by_group_;
};

}  // namespace tenace::core
