#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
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

// None unless `bytes` are the intact record of a piece of this message, from this place.
std::optional<LoadedPiece> check_piece(const LogDirectory& directory, MessageNumber number, Extent extent,
                                       std::string bytes);

// The few segment files that were opened last.
class OpenSegments {
 public:
  static constexpr size_t kMaxFiles = 8;

  std::shared_ptr<File> find(SegmentNumber segment) const;
  void add(SegmentNumber segment, std::shared_ptr<File> file);
  void clear() { files_.clear(); }

 private:
  std::deque<std::pair<SegmentNumber, std::shared_ptr<File>>> files_;
};

// Reads pieces back from the log, and checks each one again. It waits for the files, and serves one thread.
class PieceReader {
 public:
  explicit PieceReader(const LogDirectory& directory) : directory_(directory) {}

  // An error names the file, the offset and the message.
  Result<LoadedPiece> read_piece(MessageNumber number, Extent extent);
  Result<SharedBytes> read_payload(MessageNumber number, const std::vector<Extent>& pieces);

  OpenSegments& open_files() { return open_; }

 private:
  Result<std::shared_ptr<File>> file_of(SegmentNumber segment);

  const LogDirectory& directory_;
  OpenSegments open_;
};

}  // namespace tenace
