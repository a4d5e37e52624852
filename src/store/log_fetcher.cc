#include "store/log_fetcher.h"

namespace tenace {

void LogFetcher::read(Slot slot, Done done) {
  const MessageTable::Entry& entry = journal_.table[slot];
  if (entry.place >= journal_.log.durable() || journal_.table.has_several_pieces(slot)) {
    return read_with_waiting(slot, std::move(done));
  }
  Source& source = sources_[journal_.directory.segment_of(entry.place)];
  const bool in_run =
      entry.place - std::exchange(source.last_end, entry.place + entry.size) <= kLongestStepInRun;
  // A look into the page cache that misses starts a read of its own, so it is not repeated.
  if (in_run || source.direct_reads == 0) {
    if (std::optional<SharedBytes> payload = read_from_page_cache(source, entry))
      return done(std::move(*payload));
  }
  if (in_run || !read_directly(source, slot, done)) read_with_waiting(slot, std::move(done));
}

bool LogFetcher::open(Source& source, Position position, bool direct) const {
  if (source.file && source.direct == direct) return true;
  const LogDirectory& directory = journal_.directory;
  source.file =
      directory.files.open_without_waiting(directory.segment_path(directory.segment_of(position)), direct);
  source.direct = direct;
  return source.file != nullptr;
}

std::optional<SharedBytes> LogFetcher::read_from_page_cache(Source& source,
                                                            const MessageTable::Entry& entry) const {
  const LogDirectory& directory = journal_.directory;
  if (!open(source, entry.place, false)) return std::nullopt;
  std::string bytes(entry.size, '\0');
  if (!source.file->read_without_waiting(directory.offset_of(entry.place), bytes.data(), bytes.size())) {
    return std::nullopt;
  }
  std::optional<LoadedPiece> piece =
      check_piece(directory, entry.number, entry.extent(), SharedBytes(std::move(bytes)));
  return piece ? std::optional(std::move(piece->bytes)) : std::nullopt;
}

bool LogFetcher::read_directly(Source& source, Slot slot, const Done& done) {
  const MessageTable::Entry entry = journal_.table[slot];
  if (!open(source, entry.place, true)) return false;
  // If the piece moves meanwhile and its segment is reused, the check fails, and the lane finds it.
  auto finish = [this, slot, entry, done](const std::optional<SharedBytes>& bytes) {
    auto piece = bytes ? check_piece(journal_.directory, entry.number, entry.extent(), *bytes) : std::nullopt;
    piece ? done(std::move(piece->bytes)) : read_with_waiting(slot, done);
  };
  if (!journal_.jobs.read_directly(
          {source.file, journal_.directory.offset_of(entry.place), entry.size, std::move(finish)})) {
    return false;
  }
  if (++source.direct_reads == kDirectReadsBeforePrefetch) {
    source.direct_reads = 0;
    prefetch(journal_.directory.segment_of(entry.place));
  }
  return true;
}

void LogFetcher::read_with_waiting(Slot slot, Done done) {
  MessageTable& table = journal_.table;
  std::vector<Extent> pieces;
  bool written = true;
  table.for_each_piece(slot, [&](Slot piece) {
    pieces.push_back(table[piece].extent());
    ++table.segment_at(table[piece].place).users;  // The piece may move while it is being read.
    written = written && table[piece].place < journal_.log.durable();
  });
  auto start = [this, number = MessageNumber{table[slot].number}, pieces, done = std::move(done)]() mutable {
    read_on_lane(number, pieces, std::move(done));
  };
  if (written) return start();
  journal_.log.when_durable(std::move(start));
}

void LogFetcher::read_on_lane(MessageNumber number, const std::vector<Extent>& pieces, Done done) {
  const SegmentNumber segment = journal_.directory.segment_of(pieces.back().position);
  journal_.jobs.run(
      Lane::kRead,
      [this, number, pieces, segment] {
        Result<SharedBytes> payload = reader_.read_payload(number, pieces);
        return std::pair(std::move(payload), reader_.open_files()[segment]);
      },
      [this, pieces, segment, done = std::move(done)](auto payload_and_file) {
        for (const Extent& piece : pieces) --journal_.table.segment_at(piece.position).users;
        // For a system that has no open that does not wait.
        if (Source& source = sources_[segment]; !source.file) {
          source.file = std::move(payload_and_file.second);
          source.direct = false;
        }
        done(std::move(payload_and_file.first));
      });
}

void LogFetcher::note_eviction(SegmentNumber number) {
  const LogDirectory& directory = journal_.directory;
  if (number < prefetched_before_ || number >= directory.segment_of(journal_.log.durable())) return;
  prefetched_before_ = number + 1;
  const auto& segments = journal_.table.segments();
  const auto segment = segments.find(number);
  if (segment != segments.end() && segment->second.held_bytes >= directory.segment_bytes / 2)
    prefetch(number);
}

// Only once: a cache that has dropped the segment would drop it again.
void LogFetcher::prefetch(SegmentNumber number) {
  const LogDirectory& directory = journal_.directory;
  if (number >= directory.segment_of(journal_.log.durable())) return;  // It is still being written.
  if (std::exchange(journal_.table.segment(number).prefetched, true)) return;
  journal_.jobs.run(
      Lane::kRead,
      [&directory, path = directory.segment_path(number)] {
        directory.files.prefetch(path, directory.segment_bytes);
        return true;
      },
      [](bool) {});
}

void LogFetcher::close_reclaimed_files() {
  const auto is_gone = [this](SegmentNumber number) { return !journal_.table.segments().contains(number); };
  journal_.jobs.run(
      Lane::kRead,
      [this, sources = sources_.take_if(is_gone)]() mutable {
        sources.clear();  // Here, because closing a removed file can take long.
        reader_.open_files().clear();
        return true;
      },
      [](bool) {});
}

}  // namespace tenace
