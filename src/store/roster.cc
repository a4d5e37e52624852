#include "store/roster.h"

namespace tenace {

Slot Roster::find(MessageNumber number) const {
  const auto found = slots_.find(number);
  return found == slots_.end() ? kNoSlot : found->second;
}

Slot Roster::find_held(MessageNumber number) const {
  const Slot slot = find(number);
  return slot != kNoSlot && table_[slot].held() ? slot : kNoSlot;
}

Slot Roster::find_piece(PieceName name) const {
  if (const Slot slot = find_held(name.number); slot != kNoSlot) {
    return name.index < table_.piece_count(slot) ? table_.piece(slot, name.index) : kNoSlot;
  }
  const auto message = incomplete_.find(name.number);
  if (message == incomplete_.end()) return kNoSlot;
  const auto piece = message->second.pieces.find(name.index);
  return piece == message->second.pieces.end() ? kNoSlot : piece->second;
}

Slot Roster::find_readable_piece(PieceName name) const {
  const Slot slot = find(name.number);
  if (slot == kNoSlot) return find_piece(name);
  return name.index < table_.piece_count(slot) ? table_.piece(slot, name.index) : kNoSlot;
}

uint32_t Roster::first_missing_piece(MessageNumber number) const {
  uint32_t index = 0;
  while (find_piece({number, index}) != kNoSlot) ++index;
  return index;
}

bool Roster::fits(const PieceHead& head) const {
  if (const Slot slot = find_held(head.number); slot != kNoSlot)
    return table_.piece_count(slot) == head.count;
  const auto message = incomplete_.find(head.number);
  return message == incomplete_.end() || message->second.count == head.count;
}

void Roster::add(Slot slot, const PieceHead& head) {
  if (head.index == 0) {
    if (slot >= summaries_.size()) summaries_.resize(slot + 1);
    summaries_[slot] = head.summary;
  }
  if (head.count == 1) return list(head.number, slot);
  Incomplete& message = incomplete_.try_emplace(head.number, Incomplete{head.count}).first->second;
  TENACE_CHECK(message.count == head.count && message.pieces.emplace(head.index, slot).second);
  if (message.pieces.size() < message.count) return;
  std::vector<Slot> pieces = forget_incomplete(head.number);
  list(head.number, pieces.front());
  table_.join(std::move(pieces));
}

void Roster::list(MessageNumber number, Slot slot) {
  slots_[number] = slot;
  if (slot >= heads_.size()) heads_.resize(2 * size_t{slot} + 1);
  heads_[slot] = true;
}

void Roster::forget(Slot slot) {
  TENACE_CHECK(names_message(slot));
  heads_[slot] = false;
  // An entry that was superseded may have come back, and staged the message again in another slot.
  const auto found = slots_.find(MessageNumber{table_[slot].number});
  if (found != slots_.end() && found->second == slot) slots_.erase(found);
}

std::vector<Slot> Roster::forget_incomplete(MessageNumber number) {
  std::vector<Slot> slots;
  if (const auto message = incomplete_.extract(number)) {
    for (const auto& [index, slot] : message.mapped().pieces) slots.push_back(slot);
  }
  return slots;
}

}  // namespace tenace
