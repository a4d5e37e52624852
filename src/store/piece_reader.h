#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "log/log_directory.h"
#include "store/recent_segments.h"
#include "store/records.h"

namespace tenace {

struct LoadedPiece {
  PieceHead head;  // Its summary lasts as long as `bytes`.
  SharedBytes bytes;
};

// None unless `bytes` are the intact record of a piece of this message, from this place.
std::optional<LoadedPiece> check_piece(const LogDirectory& directory, MessageNumber number, Extent extent,
                                       const SharedBytes& bytes);

// Reads pieces back from the log, and checks each one again. It waits for the files, and serves one thread.
class PieceReader {
 public:
  explicit PieceReader(const LogDirectory& directory) : directory_(directory) {}

  // An error names the file, the offset and the message.
  Result<LoadedPiece> read_piece(MessageNumber number, Extent extent);
  Result<SharedBytes> read_payload(MessageNumber number, const std::vector<Extent>& pieces);

  RecentSegments<std::shared_ptr<File>>& open_files() { return open_; }

 private:
  static constexpr size_t kOpenFiles = 8;

  Result<std::shared_ptr<File>> file_of(SegmentNumber segment);

  const LogDirectory& directory_;
  RecentSegments<std::shared_ptr<File>> open_{kOpenFiles};
};

}  // namespace tenace
