#include "store/bodies.h"

namespace tenace {

Status Bodies::check_room(size_t payload_bytes) const {
  if (!scratch_failing() || cached_bytes() + payload_bytes <= budget_bytes_) return {};
  return Error{kDiskFull, "there is no room for more non-persistent messages (" +
                              scratch_status_.error().text + "). Get some messages or free disk space"};
}

void Bodies::add(Slot slot, SharedBytes payload) {
  const bool large = payload.size() > budget_bytes_ / 2;  // It must not push all the others out.
  if (journal_.table[slot].persistent() && (large || cache_.bytes() > budget_bytes_)) return;
  cache_.insert(slot, std::move(payload), large);
  evict(!scratch_failing());
}

void Bodies::evict(bool may_spill) {
  while (cache_.bytes() > budget_bytes_) {
    const Slot slot = cache_.oldest();
    MessageTable::Entry& entry = journal_.table[slot];
    if (entry.persistent()) {
      prefetch(journal_.directory.segment_of(entry.place));
      cache_.erase(slot);
      continue;
    }
    if (!may_spill) return;
    entry.stage = Stage::kSpilling;
    entry.place = cells_.allocate(entry.size);
    spills_.push_back({slot, entry.number, entry.place, *cache_.find(slot)});
    spilling_bytes_ += BodyCache::cost_of(entry.size);
    cache_.set_apart(slot);
  }
}

// The log is written around the page cache, so each get from a backlog would otherwise wait for the disk.
void Bodies::prefetch(SegmentNumber number) {
  const LogDirectory& directory = journal_.directory;
  if (number < prefetched_before_ || number >= directory.segment_of(journal_.log.durable())) return;
  prefetched_before_ = number + 1;
  const auto segment = journal_.table.segments().find(number);
  if (segment == journal_.table.segments().end() || segment->second.held_bytes < directory.segment_bytes / 2)
    return;
  journal_.jobs.run(
      Lane::kRead,
      [&directory, path = directory.segment_path(number)] {
        directory.files.prefetch(path, directory.segment_bytes);
        return true;
      },
      [](bool) {});
}

void Bodies::flush() {
  if (spills_.empty()) return;
  const auto spills = std::make_shared<const std::vector<Spill>>(std::exchange(spills_, {}));
  journal_.jobs.run(
      Lane::kRead,
      [this, spills]() -> Status {
        for (const Spill& spill : *spills)
          TENACE_TRY(scratch_.write(spill.cell, spill.number, spill.payload.view()));
        return {};
      },
      [this, spills](const Status& status) { finish_spills(*spills, status); });
}

void Bodies::finish_spills(const std::vector<Spill>& spills, const Status& status) {
  if (!status.ok() && !scratch_failing()) {
    journal_.logger.warning(
        "TEN1010",
        "Non-persistent messages cannot leave memory, so more are refused for now: " + status.error().text);
  }
  scratch_status_ = status;
  for (const Spill& spill : spills) {
    spilling_bytes_ -= BodyCache::cost_of(spill.payload.size());
    MessageTable::Entry& entry = journal_.table[spill.slot];
    if (entry.number != spill.number) continue;  // It was got meanwhile.
    if (status.ok()) {
      entry.stage = Stage::kSpilled;
      cache_.erase(spill.slot);
    } else {
      entry.stage = Stage::kInMemory;
      cells_.free(spill.cell);
      cache_.take_back(spill.slot);
    }
  }
}

void Bodies::read(Slot slot, std::function<void(Result<SharedBytes>)> done) {
  if (const SharedBytes* payload = cache_.find(slot)) return done(*payload);
  ++journal_.counters.body_reads;
  const MessageTable::Entry entry = journal_.table[slot];
  TENACE_CHECK(entry.stage != Stage::kFree);
  if (entry.persistent()) {
    if (std::optional<SharedBytes> payload = read_from_page_cache(slot)) return done(std::move(*payload));
    return read_from_log(slot, std::move(done));
  }
  journal_.jobs.run(
      Lane::kRead, [this, entry] { return scratch_.read(entry.place, entry.number, entry.size); },
      std::move(done));
}

// A hand-over to the lane would cost more than such a read. Whatever goes wrong here is left to the lane,
// which tries harder and reports it.
std::optional<SharedBytes> Bodies::read_from_page_cache(Slot slot) {
  const LogDirectory& directory = journal_.directory;
  const MessageTable::Entry& entry = journal_.table[slot];
  if (entry.place >= journal_.log.durable()) return std::nullopt;
  const SegmentNumber segment = directory.segment_of(entry.place);
  std::shared_ptr<File> file = lent_files_.find(segment);
  if (!file) file = directory.files.open_without_waiting(directory.segment_path(segment));
  if (!file) return std::nullopt;
  std::string bytes(entry.size, '\0');
  if (!file->read_without_waiting(directory.offset_of(entry.place), bytes.data(), bytes.size()))
    return std::nullopt;
  std::optional<LoadedPiece> piece = check_piece(directory, entry.number, entry.extent(), std::move(bytes));
  if (!piece || piece->head.count > 1) return std::nullopt;
  lent_files_.add(segment, std::move(file));
  return std::move(piece->bytes);
}

void Bodies::read_from_log(Slot slot, std::function<void(Result<SharedBytes>)> done) {
  MessageTable& table = journal_.table;
  std::vector<Extent> pieces;
  bool written = true;
  table.for_each_piece(slot, [&](Slot piece) {
    pieces.push_back(table[piece].extent());
    ++table.segment_at(table[piece].place).users;  // The piece may move while it is being read.
    written = written && table[piece].place < journal_.log.durable();
  });
  auto start = [this, number = MessageNumber{table[slot].number}, pieces, done = std::move(done)]() mutable {
    const SegmentNumber segment = journal_.directory.segment_of(pieces.back().position);
    journal_.jobs.run(
        Lane::kRead,
        [this, number, pieces, segment] {
          Result<SharedBytes> payload = reader_.read_payload(number, pieces);
          return std::pair(std::move(payload), reader_.open_files().find(segment));
        },
        [this, pieces, segment, done = std::move(done)](auto payload_and_file) {
          for (const Extent& piece : pieces) --journal_.table.segment_at(piece.position).users;
          lent_files_.add(segment, std::move(payload_and_file.second));
          done(std::move(payload_and_file.first));
        });
  };
  if (written) return start();
  journal_.log.when_durable(std::move(start));
}

void Bodies::release(Slot slot) {
  const MessageTable::Entry& entry = journal_.table[slot];
  // A write to the cell may still be due, but the lane does it before any write by the cell's next user.
  if (entry.stage == Stage::kSpilling || entry.stage == Stage::kSpilled) cells_.free(entry.place);
  cache_.erase(slot);
}

void Bodies::tick() {
  if (cached_bytes() <= budget_bytes_) scratch_status_ = {};  // The next spill will tell.
  evict(true);
  flush();
  std::vector<ScratchGap> gaps = cells_.take_gaps();
  if (gaps.empty()) return;
  journal_.jobs.run(
      Lane::kRead, [this, gaps = std::move(gaps)] { return scratch_.give_back(gaps); },
      [this](const Status& status) {
        if (!status.ok())
          journal_.logger.warning("TEN1011", "Scratch space stays in use: " + status.error().text);
      });
}

void Bodies::close_segment_files() {
  journal_.jobs.run(
      Lane::kRead,
      [this, lent = std::exchange(lent_files_, {})]() mutable {
        lent.clear();  // Here, because closing a removed file can take long.
        reader_.open_files().clear();
        return true;
      },
      [](bool) {});
}

}  // namespace tenace
