#include "store/message_table.h"

#include "store/segment_index.h"

namespace tenace {

Slot MessageTable::take_slot(Entry entry) {
  if (first_free_ == kNoSlot) {
    TENACE_CHECK(slot_count_ < kNoSlot);
    entries_.claim(slot_count_) = entry;
    return slot_count_++;
  }
  const Slot slot = first_free_;
  first_free_ = entries_[slot].ordinal;
  entries_[slot] = entry;
  return slot;
}

Slot MessageTable::add_in_memory(MessageNumber number, size_t size) {
  return take_slot({number, Stage::kInMemory, 0, static_cast<uint32_t>(size), 0});
}

Slot MessageTable::add_piece(const PlacedPiece& piece, Stage stage) {
  const Slot slot = take_slot({piece.head.number, stage, 0, 0, 0});
  hold(slot, piece);
  return slot;
}

void MessageTable::join(std::vector<Slot> pieces) {
  const Slot first = pieces.front();
  joined_[first] = std::move(pieces);
}

uint32_t MessageTable::piece_count(Slot slot) const {
  const auto found = joined_.find(slot);
  return found == joined_.end() ? 1 : static_cast<uint32_t>(found->second.size());
}

void MessageTable::hold(Slot slot, const PlacedPiece& piece) {
  Entry& entry = entries_[slot];
  entry.place = piece.extent.position;
  entry.size = piece.extent.size;
  entry.ordinal = piece.head.ordinal;

  Segment& segment = segment_at(entry.place);
  if (entry.ordinal >= segment.slots.size()) segment.slots.resize(entry.ordinal + 1);
  segment.slots[entry.ordinal] = slot;
  segment.held.set(entry.ordinal);
  if (entry.stage == Stage::kStaged) segment.staged.set(entry.ordinal);
  if (!segment.indexed) append_index_entry(segment.index_entries, directory_, piece);
  ++segment.users;
  segment.held_bytes += entry.size;
  held_bytes_ += entry.size;
  ++held_pieces_;
}

void MessageTable::let_go(const Entry& entry) {
  Segment& segment = segment_at(entry.place);
  segment.held.clear(entry.ordinal);
  segment.staged.clear(entry.ordinal);
  segment.held_bytes -= entry.size;
  held_bytes_ -= entry.size;
  --held_pieces_;
}

void MessageTable::make_live(Slot slot) {
  for_each_piece(slot, [this](Slot piece) {
    Entry& entry = entries_[piece];
    TENACE_CHECK(entry.stage == Stage::kStaged);
    entry.stage = Stage::kLive;
    segment_at(entry.place).staged.clear(entry.ordinal);
  });
}

void MessageTable::remove(Slot slot) {
  for_each_piece(slot, [this](Slot piece) {
    Entry& entry = entries_[piece];
    TENACE_CHECK(entry.stage == Stage::kLive);
    entry.stage = Stage::kRemoved;
    let_go(entry);
  });
}

void MessageTable::release(Slot slot) {
  for_each_piece(slot, [this](Slot piece) {
    Entry& entry = entries_[piece];
    TENACE_CHECK(entry.stage != Stage::kFree && entry.stage != Stage::kLive);
    if (entry.held()) let_go(entry);
    if (entry.persistent()) --segment_at(entry.place).users;
    entry = {0, Stage::kFree, 0, 0, first_free_};
    first_free_ = piece;
  });
  if (!joined_.empty()) joined_.erase(slot);
}

void MessageTable::move_piece(Slot piece_slot, const PlacedPiece& copy) {
  const Entry& entry = entries_[piece_slot];
  TENACE_CHECK(entry.held() && entry.number == copy.head.number);
  let_go(entry);
  --segment_at(entry.place).users;
  hold(piece_slot, copy);
}

MessageTable::Segment& MessageTable::segment(SegmentNumber number) {
  Segment*& shortcut = shortcuts_[number];
  if (shortcut == nullptr) shortcut = &segments_[number];
  return *shortcut;
}

void MessageTable::forget_segment(SegmentNumber number) {
  shortcuts_[number] = nullptr;
  segments_.erase(number);
}

void MessageTable::extend_to(SegmentNumber last) {
  if (listed_to_ == 0) listed_to_ = last - 1;
  while (listed_to_ < last) segments_.try_emplace(++listed_to_);
}

}  // namespace tenace
