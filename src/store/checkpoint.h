#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "log/log_directory.h"
#include "store/bitmap.h"
#include "store/history.h"

namespace tenace {

// All that the log says before `cursor`, except for the pieces themselves.
struct Checkpoint {
  struct Segment {
    SegmentNumber number = 0;
    uint32_t ordinals = 0;
    bool indexed = false;  // Whether its index file is durable.
    Bitmap held;           // Pieces that are staged or live. With none, the file may already be reclaimed.
    Bitmap staged;
  };

  uint64_t identity = 0;
  uint32_t segment_bytes = 0;
  uint64_t sequence = 0;
  Cursor cursor;
  MessageNumber next_number = 1;
  StateMap state;
  std::vector<Segment> segments;
  std::unordered_map<MessageNumber, uint32_t> backouts;
  std::optional<History> history;  // None for a lone queue manager.
};

// There are two copies, overwritten in place one after the other. So one is whole at any moment, either
// stands in for the other, and writing them needs no new disk space.
inline constexpr const char* kCheckpointNames[] = {"checkpoint-a", "checkpoint-b"};

struct LoadedCheckpoint {
  Checkpoint checkpoint;
  std::optional<size_t> stale_copy;  // One that is behind or unreadable. It must be overwritten first.
  Status problem;                    // Why it is unreadable.
};

// Fails if neither copy can be used, or either is in a newer format.
Result<LoadedCheckpoint> load_checkpoint(FileSystem& files, const std::string& root);

// If the disk is full, this fails before it has changed either copy. It does not sync the directory.
Status write_checkpoint(const LogDirectory& directory, const Checkpoint& checkpoint, size_t first_copy);

}  // namespace tenace
