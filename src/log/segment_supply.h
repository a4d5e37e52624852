#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "log/jobs.h"
#include "log/log_directory.h"

namespace tenace {

// Holds the disk space that the log will grow into: a few segments ready to be written, and behind them spare
// files, new or reclaimed. The space is really allocated, so nobody else can take it. Engine thread only.
class SegmentSupply {
 public:
  static constexpr SegmentNumber kSegmentsAhead = 2;

  struct Spare {
    std::string path;
    bool written = false;  // Whether it has been a segment, so that filling it gains nothing.
  };

  SegmentSupply(const LogDirectory& directory, Jobs& jobs) : directory_(directory), jobs_(jobs) {}

  // Takes over the segments from `current` on, and the spares. It waits for the files.
  Status adopt(SegmentNumber current);

  // The end of the space that is held.
  Position limit() const { return (next_segment_ + spare_count()) * directory_.segment_bytes; }
  size_t spare_count() const { return spares_.size() + (activating_ ? 1 : 0); }
  size_t segments_from(SegmentNumber segment) const { return next_segment_ + spare_count() - segment; }

  // Null until the segment is ready.
  std::shared_ptr<File> file(SegmentNumber segment) const;

  // Works in the background towards segments ready beyond `writing`, and space up to `wanted`.
  void replenish(SegmentNumber writing, Position wanted, bool fill);
  // Holds space up to `needed`. If the background is behind, this waits for the allocation: a put must know.
  Status secure(Position needed);
  // Whether the disk refused the space that is wanted. Then replenish() waits for retry().
  bool exhausted() const { return exhausted_; }
  void retry() { paused_ = false; }

  std::string new_spare_path() { return directory_.path(kSparePrefix, next_spare_++); }
  void add(Spare spare) { spares_.push_front(std::move(spare)); }
  // Takes a spare, or else the last ready segment, out of the supply if the space up to `needed` stays held.
  // That must be past the end of the log. The caller removes the file, on the background lane, and then
  // calls removal_queued(). Until then no segment is made, since it could take the name of that file.
  std::optional<std::string> give_up(Position needed);
  void removal_queued() { awaits_removal_ = false; }

 private:
  void start_activation(bool fill);
  void start_allocation();
  void note_failure(const Error& error);

  const LogDirectory& directory_;
  Jobs& jobs_;
  std::map<SegmentNumber, std::shared_ptr<File>> ready_;
  SegmentNumber next_segment_ = 0;  // The first that is not ready.
  std::deque<Spare> spares_;        // Written ones first.
  std::optional<Spare> activating_;
  uint64_t next_spare_ = 1;
  bool working_ = false;
  bool awaits_removal_ = false;
  bool exhausted_ = false;
  bool paused_ = false;
  bool activation_failed_ = false;
};

}  // namespace tenace
