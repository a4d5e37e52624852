#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "log/log_directory.h"
#include "store/bitmap.h"
#include "store/records.h"

// A segment's index lists its pieces without their bytes, so that a restart need not read them. It is
// only a shortcut: without it, the segment itself is read.
namespace tenace {

inline constexpr std::string_view kIndexPrefix = "index-";

void append_index_entry(std::string& entries, const LogDirectory& directory, const PlacedPiece& piece);

// The entries whose bits are set. They point into `entries`.
std::vector<PlacedPiece> select_index_entries(std::string_view entries, const LogDirectory& directory,
                                              SegmentNumber segment, const Bitmap& held);

// Writes the entries whose bits are set. It syncs the file but not its directory.
Status write_index(const LogDirectory& directory, SegmentNumber segment, std::string_view entries,
                   const Bitmap& held);
Result<std::string> read_index(const LogDirectory& directory, SegmentNumber segment);

}  // namespace tenace
