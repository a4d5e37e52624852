#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "log/log_directory.h"
#include "store/bitmap.h"
#include "store/recent_segments.h"
#include "store/records.h"
#include "store/slot_array.h"

namespace tenace {

enum class Stage : uint8_t {
  kFree,
  kStaged,    // In the log, and not yet added by a transaction.
  kLive,      // Added.
  kRemoved,   // Removed by a transaction, but still readable until it is released.
  kInMemory,  // The rest are non-persistent.
  kSpilling,
  kSpilled,
};

// Where each message lies, and how much of each segment is in use. It follows the log as appended, not as
// synced. A message of several pieces takes a slot for each, and the engine sees only the first.
class MessageTable {
 public:
  struct Entry {
    MessageNumber number : 56;
    Stage stage : 8;
    uint64_t place;    // A log position, or a scratch cell.
    uint32_t size;     // Of the record, or of a non-persistent payload.
    uint32_t ordinal;  // For a free slot, the next free one.

    bool persistent() const { return stage < Stage::kInMemory; }
    bool held() const { return stage == Stage::kStaged || stage == Stage::kLive; }
    Extent extent() const { return {place, size}; }
  };
  static_assert(sizeof(Entry) == 24);

  struct Segment {
    std::vector<Slot> slots;  // By ordinal; meaningful where `held` is set.
    Bitmap held;
    Bitmap staged;
    uint64_t held_bytes = 0;
    size_t users = 0;           // Slots that lie here, and reads under way.
    bool indexed = false;       // It is full, and its index is written.
    std::string index_entries;  // Until then.
    bool prefetched = false;    // Into the page cache, since the start.
    bool immovable = false;     // A piece could not be read.
  };

  explicit MessageTable(const LogDirectory& directory) : directory_(directory) {}

  Entry& operator[](Slot slot) { return entries_[slot]; }
  const Entry& operator[](Slot slot) const { return entries_[slot]; }
  Slot slot_count() const { return slot_count_; }  // Free ones included.

  Slot add_in_memory(MessageNumber number, size_t size);
  Slot add_piece(const PlacedPiece& piece, Stage stage);
  // Makes the slots the pieces of one message, in order. The first names it.
  void join(std::vector<Slot> pieces);
  bool has_several_pieces(Slot slot) const { return joined_.contains(slot); }
  uint32_t piece_count(Slot slot) const;
  Slot piece(Slot slot, uint32_t index) const { return index == 0 ? slot : joined_.at(slot)[index]; }
  template <typename Visit>
  void for_each_piece(Slot slot, Visit visit) const {
    const auto found = joined_.empty() ? joined_.end() : joined_.find(slot);
    if (found == joined_.end()) return visit(slot);
    for (const Slot piece : found->second) visit(piece);
  }

  void make_live(Slot slot);
  void remove(Slot slot);
  void release(Slot slot);
  void move_piece(Slot piece_slot, const PlacedPiece& copy);

  const std::map<SegmentNumber, Segment>& segments() const { return segments_; }
  // These list the segment if it is not listed yet.
  Segment& segment(SegmentNumber number);
  Segment& segment_at(Position position) { return segment(directory_.segment_of(position)); }
  void forget_segment(SegmentNumber number);
  // Makes sure that the segments up to this one are listed, even those that hold no piece.
  void extend_to(SegmentNumber last);

  uint64_t held_bytes() const { return held_bytes_; }
  size_t held_pieces() const { return held_pieces_; }

 private:
  static constexpr size_t kShortcuts = 4096;

  Slot take_slot(Entry entry);
  void hold(Slot slot, const PlacedPiece& piece);
  void let_go(const Entry& entry);

  const LogDirectory& directory_;
  SlotArray<Entry> entries_;
  Slot slot_count_ = 0;
  Slot first_free_ = kNoSlot;
  std::unordered_map<Slot, std::vector<Slot>> joined_;
  std::map<SegmentNumber, Segment> segments_;
  // Each step down the map of a deep log would miss the CPU's cache.
  RecentSegments<Segment*> shortcuts_{kShortcuts};
  SegmentNumber listed_to_ = 0;
  uint64_t held_bytes_ = 0;
  size_t held_pieces_ = 0;
};

}  // namespace tenace
