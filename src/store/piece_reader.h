#pragma once

#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "log/log_directory.h"
#include "store/records.h"

namespace tenace {

struct LoadedPiece {
  PieceHead head;  // Its summary lasts as long as `bytes`.
  SharedBytes bytes;
};

// Reads pieces back from the log, and checks each one again. It waits for the files, and serves one thread.
class PieceReader {
 public:
  static constexpr size_t kMaxOpenFiles = 8;

  explicit PieceReader(const LogDirectory& directory) : directory_(directory) {}

  // An error names the file, the offset and the message.
  Result<LoadedPiece> read_piece(MessageNumber number, Extent extent);
  Result<SharedBytes> read_payload(MessageNumber number, const std::vector<Extent>& pieces);

  // So that a removed segment gives its space back.
  void close_files() { open_.clear(); }

 private:
  Result<File*> file_of(SegmentNumber segment);

  const LogDirectory& directory_;
  std::deque<std::pair<SegmentNumber, std::unique_ptr<File>>> open_;
};

}  // namespace tenace
