#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "store/journal.h"
#include "store/piece_reader.h"

namespace tenace {

// Brings persistent payloads back from the log. Engine thread only.
//
// A hand-over to the read lane costs more than a read from the page cache or from a quick disk, so those are
// tried first. Whatever goes wrong with them is left to the lane, which tries harder and reports it.
class LogFetcher {
 public:
  using Done = std::function<void(Result<SharedBytes>)>;

  // A read this near behind the last one in its segment is part of a run, which the system reads ahead of.
  static constexpr uint64_t kLongestStepInRun = 64 << 10;
  // So many scattered reads have cost as much as reading the whole segment into the page cache.
  static constexpr uint32_t kDirectReadsBeforePrefetch = 128;

  LogFetcher(Journal& journal, size_t open_files) : journal_(journal), sources_(open_files) {}

  void read(Slot slot, Done done);
  // A payload in this segment has left memory. The log is written around the page cache, so a segment that is
  // mostly backlog is read back into it.
  void note_eviction(SegmentNumber number);
  // So that they give their space back.
  void close_reclaimed_files();

 private:
  struct Source {
    std::shared_ptr<File> file;
    bool direct = false;  // How the file is open.
    uint32_t direct_reads = 0;
    Position last_end = 0;
  };

  bool open(Source& source, Position position, bool direct) const;
  std::optional<SharedBytes> read_from_page_cache(Source& source, const MessageTable::Entry& entry) const;
  bool read_directly(Source& source, Slot slot, const Done& done);
  void read_with_waiting(Slot slot, Done done);
  void read_on_lane(MessageNumber number, const std::vector<Extent>& pieces, Done done);
  void prefetch(SegmentNumber number);

  Journal& journal_;
  SegmentNumber prefetched_before_ = 0;
  RecentSegments<Source> sources_;

  PieceReader reader_{journal_.directory};  // The read lane's.
};

}  // namespace tenace
