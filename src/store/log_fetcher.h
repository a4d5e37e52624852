#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "store/journal.h"
#include "store/piece_reader.h"

namespace tenace {

// Brings persistent payloads back from the log: from the page cache without leaving the engine thread, or
// else on the read lane. Engine thread only.
class LogFetcher {
 public:
  using Done = std::function<void(Result<SharedBytes>)>;

  explicit LogFetcher(Journal& journal) : journal_(journal) {}

  void read(Slot slot, Done done);
  // A payload in this segment has left memory. The log is written around the page cache, so a segment that is
  // mostly backlog is read back into it.
  void note_eviction(SegmentNumber number);
  // So that a removed segment gives its space back.
  void close_files();

 private:
  std::optional<SharedBytes> read_from_page_cache(Slot slot);
  void read_on_lane(MessageNumber number, const std::vector<Extent>& pieces, Done done);

  Journal& journal_;
  SegmentNumber prefetched_before_ = 0;
  OpenSegments cached_files_;

  PieceReader reader_{journal_.directory};  // The read lane's.
};

}  // namespace tenace
