#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/checkpoint.h"
#include "store/kept_file.h"
#include "store/offline.h"
#include "store/piece_reader.h"

namespace tenace {

// One pass over all that a store holds, for the offline tools.
class Survey {
 public:
  struct FoundMessage {
    MessageNumber number;
    std::string_view summary;
    SharedBytes payload;
    uint32_t backout_count;
    bool committed;  // False only if its commit may have been in a damaged part of the log.
  };

  // A `strict` survey fails at the first damage.
  Survey(FileSystem& files, std::string root, bool strict)
      : files_(files), root_(std::move(root)), strict_(strict) {}

  // First: finds the state, and where each message lies.
  Status read_log();
  // In the order of their numbers.
  Status read_messages(const std::function<Status(const FoundMessage&)>& sink, const Progress& progress);
  Status read_kept(const std::function<Status(const KeptRecord&)>& sink);

  StoreReport& report() { return report_; }
  uint32_t segment_bytes() const { return directory_->segment_bytes; }
  MessageNumber next_number() const { return next_number_; }

 private:
  struct FoundPiece {
    MessageNumber number;
    uint32_t index;
    uint32_t count;
    Extent extent;
    uint32_t backout_count;
    bool committed;
    std::string summary;
  };

  Result<Checkpoint> find_checkpoint();
  Result<Checkpoint> invent_checkpoint(const Error& why);
  Status read_message(std::span<const FoundPiece> pieces, PieceReader& reader,
                      const std::function<Status(const FoundMessage&)>& sink);
  Status note_damage(const Error& error);
  void note(const std::string& text);

  FileSystem& files_;
  const std::string root_;
  const bool strict_;
  std::optional<LogDirectory> directory_;
  std::vector<FoundPiece> pieces_;
  MessageNumber next_number_ = 1;
  StoreReport report_;
};

}  // namespace tenace
