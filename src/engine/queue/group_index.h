#pragma once

#include <compare>
#include <map>
#include <unordered_map>
#include <vector>

#include "engine/common/budget.h"
#include "engine/queue/entry.h"

namespace tenace::core {

// One queue's messages that belong to a group or are segments: by position, by arrival, and whether a group
// or a logical message is all there. It reads availability from the entries, and must be told when that
// changes.
class GroupIndex {
 public:
  enum class Scope : uint8_t { kMessage, kGroup };

  GroupIndex(const SlotArrays& arrays, const Store& store, Budget& budget)
      : arrays_(arrays), store_(store), budget_(budget) {}

  void add(Slot slot, const GroupPlace& place);
  void erase(Slot slot);
  // Returns the members of whatever was asked about, and has now become complete.
  std::vector<Slot> on_available(Slot slot);
  void on_hidden(Slot slot);

  const GroupPlace& place(Slot slot) const { return members_.at(slot).place; }

  // Whether every part of the group or logical message that `member` belongs to is available. Asking again as
  // parts arrive costs only the new ones.
  bool is_complete(const GroupPlace& member, Scope scope);

  // The messages that could follow `place` in its group. Requires !place.ends_group().
  std::vector<Slot> successors(const GroupPlace& place) const;

  // The available segments from `first` to the end of its logical message; empty if one is missing.
  std::vector<Slot> segments_from(Slot first) const;

  // The group's first message of this priority whose number is above `after`.
  Slot next_arrival(const Id& group, int priority, MessageNumber after) const;

 private:
  struct Position {
    Id group;
    int32_t feedback;
    int32_t sequence;  // 0 names a whole group, in runs_.
    int64_t offset;
    auto operator<=>(const Position&) const = default;
  };
  struct Arrival {
    Id group;
    int priority;
    MessageNumber number;
    auto operator<=>(const Arrival&) const = default;
  };
  using Positions = std::multimap<Position, Slot>;
  struct Member {
    GroupPlace place;
    Positions::iterator position;
  };
  // How far a group or logical message is available from its start, without a gap.
  struct Run {
    Slot last = kNoSlot;
    bool complete = false;
  };

  static Position start_of(const GroupPlace& member, Scope scope);
  Arrival arrival_of(Slot slot) const;
  Slot available_at(const Position& position) const;
  Slot available_successor(const GroupPlace& place) const;
  void extend(const Position& start, Run& run) const;
  std::pair<Positions::const_iterator, Positions::const_iterator> members_of(const Position& start) const;

  const SlotArrays& arrays_;
  const Store& store_;
  Budget& budget_;
  std::unordered_map<Slot, Member> members_;
  Positions by_position_;
  std::map<Arrival, Slot> by_arrival_;
  std::map<Position, Run> runs_;  // Of those that were asked about, while they have members.
};

}  // namespace tenace::core
