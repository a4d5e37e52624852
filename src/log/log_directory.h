#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_system.h"
#include "log/format.h"
#include "log/sealed_file.h"

namespace tenace {

using SegmentNumber = uint64_t;

inline constexpr SegmentNumber kFirstSegment = 1;
inline constexpr uint32_t kMinSegmentBytes = 64 << 10;
inline constexpr uint32_t kMaxSegmentFileBytes = 64 << 20;

inline constexpr std::string_view kSegmentPrefix = "segment-";
inline constexpr std::string_view kSparePrefix = "spare-";

bool is_segment_size(uint64_t bytes);

// The numbers of the files named PREFIX and a number, rising.
std::vector<uint64_t> numbered_files(const std::vector<std::string>& names, std::string_view prefix);

// One log's files and geometry. It never changes, so any thread may use it.
struct LogDirectory {
  FileSystem& files;
  std::string root;
  uint64_t identity = 0;
  uint32_t segment_bytes = 0;

  SegmentNumber segment_of(Position position) const { return position / segment_bytes; }
  uint64_t offset_of(Position position) const { return position % segment_bytes; }
  Position first_batch_of(SegmentNumber segment) const { return segment * segment_bytes + kBlockBytes; }
  size_t batch_limit() const { return std::min<size_t>(segment_bytes / 4, kMaxBatchBytes); }
  Cursor cursor_after(const BatchHeader& batch) const;

  std::string path(std::string_view name) const { return root + "/" + std::string(name); }
  std::string path(std::string_view prefix, uint64_t number) const;
  std::string segment_path(SegmentNumber segment) const { return path(kSegmentPrefix, segment); }
  Error damage(Position position, std::string_view what) const;

  // The body of a sealed file, which must be this log's.
  Result<std::string> read_own(File& file, const std::string& file_path, FileKind kind) const;

  // For reading. Fails if the segment is missing, short, misnamed or another log's.
  Result<std::unique_ptr<File>> open_segment(SegmentNumber segment) const;

  // Sets a segment's worth of disk space aside. It leaves no file behind if that fails.
  Status allocate_spare(const std::string& spare_path) const;
  // Turns a spare into an empty segment, durably, and opens it for direct writes. Filling it with zeros first
  // spares each later sync a change to the file system's own records.
  Result<std::unique_ptr<File>> activate(const std::string& spare_path, SegmentNumber segment,
                                         bool fill) const;
};

struct SegmentFileHeader {
  SegmentNumber number = 0;
  uint32_t segment_bytes = 0;
};
SegmentFileHeader decode_segment_header(std::string_view sealed_body);

}  // namespace tenace
