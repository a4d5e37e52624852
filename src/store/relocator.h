#pragma once

#include <vector>

#include "store/journal.h"
#include "store/piece_reader.h"

namespace tenace {

// Copies the last messages out of segments that are mostly dead, emptiest first, so that a few old messages
// cannot pin the log. It moves one batch's worth at a time.
class Relocator {
 public:
  // It starts once sparse segments waste this much, and also a quarter of what is live.
  static constexpr uint64_t kToleratedWasteSegments = 8;

  explicit Relocator(Journal& journal) : journal_(journal) {}

  void review();
  void retry() { paused_ = false; }

 private:
  struct Move {
    Slot slot;
    MessageNumber number;
    Extent extent;
  };

  std::vector<SegmentNumber> choose_victims() const;
  std::vector<Move> choose_moves() const;
  bool has_room() const;
  void finish(const Move& move, const Result<LoadedPiece>& piece);

  Journal& journal_;
  bool working_ = false;
  bool paused_ = false;
};

}  // namespace tenace
