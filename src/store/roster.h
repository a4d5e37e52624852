#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "store/history.h"
#include "store/message_table.h"

namespace tenace {

// Finds a member's persistent messages by number, which is how entries name them, and keeps their summaries
// for the next engine. A message's pieces may come one by one, and in any order.
class Roster {
 public:
  explicit Roster(MessageTable& table) : table_(table) {}

  // kNoSlot unless all its pieces are here. A removed message is found until it is forgotten.
  Slot find(MessageNumber number) const;
  // The same, unless it is removed.
  Slot find_held(MessageNumber number) const;
  // kNoSlot unless the piece is staged or live.
  Slot find_piece(PieceName name) const;
  // The same, but for a piece of a removed message too.
  Slot find_readable_piece(PieceName name) const;
  uint32_t first_missing_piece(MessageNumber number) const;
  // Whether it agrees with the message's other pieces.
  bool fits(const PieceHead& head) const;
  std::string_view summary(Slot slot) const { return summaries_[slot]; }
  // Whether the slot is the one that names a whole persistent message.
  bool names_message(Slot slot) const { return slot < heads_.size() && heads_[slot]; }

  // Of a piece that fits, and that has just entered the table.
  void add(Slot slot, const PieceHead& head);
  // Before the table releases the slot.
  void forget(Slot slot);
  // Returns the slots of its pieces, for the table to release.
  std::vector<Slot> forget_incomplete(MessageNumber number);

 private:
  struct Incomplete {
    uint32_t count = 0;
    std::map<uint32_t, Slot> pieces;
  };

  void list(MessageNumber number, Slot slot);

  MessageTable& table_;
  boost::unordered_flat_map<MessageNumber, Slot> slots_;
  std::map<MessageNumber, Incomplete> incomplete_;
  std::deque<std::string> summaries_;  // By slot.
  std::vector<bool> heads_;
};

}  // namespace tenace
