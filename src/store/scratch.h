#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "log/log_directory.h"
#include "store/store.h"

// Non-persistent payloads that do not fit in memory. Each takes a cell in a file of cells of one size, so a
// freed cell is reused at once and nothing ever has to move. The files are never synced.
namespace tenace {

inline constexpr std::string_view kScratchPrefix = "scratch-";

// The cell's size and its index in the file, packed.
using ScratchCell = uint64_t;

// Disk space that can be given back.
struct ScratchGap {
  uint64_t cell_bytes = 0;
  uint64_t offset = 0;
  uint64_t count = 0;  // 0 for the whole file.
};

// Knows which cells are in use. It touches no file.
class ScratchCells {
 public:
  ScratchCell allocate(size_t payload_bytes);
  void free(ScratchCell cell);
  // The larger stretches that have been freed since the last call.
  std::vector<ScratchGap> take_gaps();

  uint64_t bytes() const { return bytes_; }

 private:
  struct Shelf {
    std::vector<uint64_t> used;    // A bit for each cell.
    std::vector<uint64_t> backed;  // Cells that take disk space.
    size_t first_open_word = 0;
    size_t used_count = 0;
    bool shrunk = false;
  };

  static void collect_gaps(uint64_t cell_bytes, Shelf& shelf, std::vector<ScratchGap>& gaps);

  std::map<uint64_t, Shelf> shelves_;  // By cell size.
  uint64_t bytes_ = 0;
};

// Waits for the files, and serves one thread.
class ScratchFiles {
 public:
  explicit ScratchFiles(const LogDirectory& directory) : directory_(directory) {}

  Status write(ScratchCell cell, MessageNumber number, std::string_view payload);
  Result<SharedBytes> read(ScratchCell cell, MessageNumber number, size_t payload_bytes);
  Status give_back(const std::vector<ScratchGap>& gaps);

 private:
  Result<File*> file_of(uint64_t cell_bytes);

  const LogDirectory& directory_;
  std::map<uint64_t, std::unique_ptr<File>> open_;
};

// Removes every scratch file.
Status wipe_scratch(const LogDirectory& directory);

}  // namespace tenace
