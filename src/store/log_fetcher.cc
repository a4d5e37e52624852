#include "store/log_fetcher.h"

namespace tenace {

void LogFetcher::read(Slot slot, Done done) {
  if (std::optional<SharedBytes> payload = read_from_page_cache(slot)) return done(std::move(*payload));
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

// A hand-over to the lane would cost more than such a read. Whatever goes wrong here is left to the lane,
// which tries harder and reports it.
std::optional<SharedBytes> LogFetcher::read_from_page_cache(Slot slot) {
  const LogDirectory& directory = journal_.directory;
  const MessageTable::Entry& entry = journal_.table[slot];
  if (entry.place >= journal_.log.durable() || journal_.table.has_several_pieces(slot)) return std::nullopt;
  const SegmentNumber segment = directory.segment_of(entry.place);
  std::shared_ptr<File> file = cached_files_.find(segment);
  if (!file) file = directory.files.open_without_waiting(directory.segment_path(segment));
  std::string bytes(entry.size, '\0');
  if (!file || !file->read_without_waiting(directory.offset_of(entry.place), bytes.data(), bytes.size())) {
    return std::nullopt;
  }
  cached_files_.add(segment, std::move(file));
  std::optional<LoadedPiece> piece = check_piece(directory, entry.number, entry.extent(), std::move(bytes));
  if (!piece) return std::nullopt;
  return std::move(piece->bytes);
}

void LogFetcher::read_on_lane(MessageNumber number, const std::vector<Extent>& pieces, Done done) {
  const SegmentNumber segment = journal_.directory.segment_of(pieces.back().position);
  journal_.jobs.run(
      Lane::kRead,
      [this, number, pieces, segment] {
        Result<SharedBytes> payload = reader_.read_payload(number, pieces);
        return std::pair(std::move(payload), reader_.open_files().find(segment));
      },
      [this, pieces, segment, done = std::move(done)](auto payload_and_file) {
        for (const Extent& piece : pieces) --journal_.table.segment_at(piece.position).users;
        cached_files_.add(segment, std::move(payload_and_file.second));
        done(std::move(payload_and_file.first));
      });
}

void LogFetcher::note_eviction(SegmentNumber number) {
  const LogDirectory& directory = journal_.directory;
  if (number < prefetched_before_ || number >= directory.segment_of(journal_.log.durable())) return;
  prefetched_before_ = number + 1;
  const auto& segments = journal_.table.segments();
  const auto segment = segments.find(number);
  if (segment == segments.end() || segment->second.held_bytes < directory.segment_bytes / 2) return;
  journal_.jobs.run(
      Lane::kRead,
      [&directory, path = directory.segment_path(number)] {
        directory.files.prefetch(path, directory.segment_bytes);
        return true;
      },
      [](bool) {});
}

void LogFetcher::close_files() {
  journal_.jobs.run(
      Lane::kRead,
      [this, files = std::exchange(cached_files_, {})]() mutable {
        files.clear();  // Here, because closing a removed file can take long.
        reader_.open_files().clear();
        return true;
      },
      [](bool) {});
}

}  // namespace tenace
