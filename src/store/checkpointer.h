#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/checkpoint.h"
#include "store/journal.h"

namespace tenace {

// While another process holds a shared lock on this file, no segment is reclaimed. A backup does.
inline constexpr std::string_view kPinName = "pin";

// Writes checkpoints in the background, and reclaims the segments that they show to be empty. The engine
// thread only copies a bit for each message, and the state.
class Checkpointer {
 public:
  static constexpr uint64_t kIntervalSegments = 8;
  static constexpr uint64_t kMaxTailSegments = 32;  // Beyond this, puts wait for the checkpoint.
  static constexpr size_t kMaxSpares = 12;

  Checkpointer(Journal& journal, std::function<void()> on_reclaimed)
      : journal_(journal), on_reclaimed_(std::move(on_reclaimed)) {}

  void resume(uint64_t sequence, Position position, std::optional<size_t> stale_copy);

  // Starts a checkpoint if one is due. A store that is `idle` tidies up whatever it can.
  void review(bool idle);
  // Starts one unless it would say nothing new.
  void start_if_behind();
  // None may be under way.
  void start();
  void retry() { paused_ = false; }

  bool idle() const { return phase_ == Phase::kIdle; }
  bool writing() const { return phase_ == Phase::kWriting; }
  bool overdue() const { return phase_ != Phase::kIdle && tail_segments() >= kMaxTailSegments; }

 private:
  enum class Phase : uint8_t { kIdle, kAwaitingLog, kWriting };

  struct Reclaim {
    SegmentNumber segment;
    std::string spare_path;  // Empty if the file is to be removed.
    bool done = false;
  };
  // Made on the engine thread, carried out on the background lane, and then read back.
  struct Plan {
    Checkpoint checkpoint;
    size_t first_copy = 0;
    std::map<SegmentNumber, std::string> index_entries;
    std::vector<Reclaim> reclaims;
    std::optional<std::string> file_to_remove;  // An unused file whose space the checkpoint needs.
    bool written = false;
  };

  uint64_t tail_segments() const {
    return (journal_.log.end() - position_) / journal_.directory.segment_bytes;
  }
  size_t reclaimable_segments() const;
  void plan_segments(Plan& plan);
  static Status write_indexes(const LogDirectory& directory, Plan& plan);
  static Status reclaim(const LogDirectory& directory, Plan& plan);
  static Status carry_out(const LogDirectory& directory, Plan& plan);
  void finish(const Plan& plan, const Status& status);

  Journal& journal_;
  const std::function<void()> on_reclaimed_;
  Phase phase_ = Phase::kIdle;
  uint64_t sequence_ = 0;
  Position position_ = 0;
  std::optional<size_t> stale_copy_;
  bool paused_ = false;
  bool lacks_space_ = false;
};

}  // namespace tenace
