#include "log/log_reader.h"

#include "log/checksum.h"

namespace tenace {
namespace {

constexpr std::string_view kDamagedBatch =
    "a batch that was synced, with the puts, gets, commits and definitions in it, is damaged";

}  // namespace

std::string describe_discarded_tail(const LogDirectory& directory, const LogEnd& end) {
  return directory
      .damage(end.cursor.position,
              "the last batch is incomplete and does not count. After a crash, that is a write which was "
              "never acknowledged")
      .text;
}

Status LogReader::read_segment(SegmentNumber segment, Position until) {
  until = std::min(until, (segment + 1) * directory_.segment_bytes);
  for (Position position = directory_.first_batch_of(segment); position < until;) {
    TENACE_ASSIGN(const std::optional<BatchHeader> batch, batch_at(position));
    if (batch) {
      TENACE_TRY(deliver(*batch));
      position = directory_.cursor_after(*batch).position;
      continue;
    }
    TENACE_TRY(on_damage_(directory_.damage(position, kDamagedBatch)));
    TENACE_ASSIGN(const std::optional<Position> next, next_batch_after(position, segment));
    TENACE_TRY(scavenge(position, std::min(next.value_or(until), until)));
    position = next.value_or(until);
  }
  return {};
}

Result<LogEnd> LogReader::read_tail(Cursor start) {
  TENACE_ASSIGN(const std::vector<std::string> names, directory_.files.list(directory_.root));
  const std::vector<SegmentNumber> segments = numbered_files(names, kSegmentPrefix);
  const SegmentNumber last = segments.empty() ? 0 : segments.back();

  LogEnd end{start};
  bool chained = true;
  while (true) {
    const Position position = end.cursor.position;
    TENACE_ASSIGN(std::optional<BatchHeader> batch, batch_at(position));
    if (directory_.segment_of(position) > last) return end;  // A writer has made it since we began.
    if (!batch) {
      const std::string window(bytes_at(position).substr(0, directory_.batch_limit()));
      TENACE_ASSIGN(const std::optional<Position> next, next_batch_after(position, last));
      if (!next) {
        if (has_batch_remains(window, directory_.identity, position)) end.discarded = window;
        return end;
      }
      loaded_.reset();  // A writer may have filled the place since we looked.
      TENACE_ASSIGN(batch, batch_at(position));
      if (!batch) {
        TENACE_TRY(on_damage_(directory_.damage(position, kDamagedBatch)));
        TENACE_TRY(scavenge(position, *next));
        end.cursor.position = *next;
        chained = false;
        continue;
      }
    }
    if (chained && (batch->chain != end.cursor.chain || batch->epoch < end.cursor.epoch)) {
      TENACE_TRY(on_damage_(directory_.damage(position,
                                              "this batch does not follow the one before it, so a "
                                              "write was lost or an old copy has come back")));
    }
    TENACE_TRY(deliver(*batch));
    end.cursor = directory_.cursor_after(*batch);
    end.proven = batch->payload_bytes == 0;
    chained = true;
  }
}

Status LogReader::load(SegmentNumber segment) {
  if (loaded_ == segment) return {};
  loaded_ = segment;
  Status status = [&]() -> Status {
    TENACE_ASSIGN(const auto file, directory_.open_segment(segment));
    file->forget_cache();  // After a failed sync, the cache holds bytes that the disk does not.
    // Filling the cache and copying from it would take longer than the disk does.
    TENACE_ASSIGN(const auto direct,
                  directory_.files.open(directory_.segment_path(segment), OpenMode::kDirectRead));
    const Result<size_t> read = direct->read(0, bytes_.data(), directory_.segment_bytes);
    if (read.ok()) std::fill(bytes_.data() + *read, bytes_.data() + directory_.segment_bytes, '\0');
    return read.ok() ? Status() : Error{kDamaged, read.error().text};
  }();
  if (status.ok() || status.reason() == kNewerFormat) return status;
  if (std::ranges::find(reported_, segment) == reported_.end()) {
    reported_.push_back(segment);
    TENACE_TRY(on_damage_(status.error()));
  }
  return load_what_is_readable(segment);
}

Status LogReader::load_what_is_readable(SegmentNumber segment) {
  std::fill_n(bytes_.data(), directory_.segment_bytes, '\0');
  const auto file = directory_.files.open(directory_.segment_path(segment), OpenMode::kRead);
  if (!file.ok()) return {};
  for (size_t offset = 0; offset < directory_.segment_bytes; offset += kBlockBytes) {
    const Result<std::string> block = (*file)->read_string(offset, kBlockBytes);
    if (block.ok()) block->copy(bytes_.data() + offset, kBlockBytes);
  }
  return {};
}

std::string_view LogReader::bytes_at(Position position) const {
  return std::string_view(bytes_.data(), directory_.segment_bytes).substr(directory_.offset_of(position));
}

Result<std::optional<BatchHeader>> LogReader::batch_at(Position position) {
  TENACE_TRY(load(directory_.segment_of(position)));
  const std::string_view bytes = bytes_at(position);
  std::optional<BatchHeader> batch = decode_batch_header(bytes, directory_.identity, position);
  if (!batch) return batch;
  if (batch->version > kFormatVersion) {
    return newer_format(directory_.segment_path(*loaded_), "store format " + std::to_string(batch->version));
  }
  if (batch_bytes(batch->payload_bytes) > bytes.size() ||
      checksum(bytes.substr(kBatchHeaderBytes, batch->payload_bytes)) != batch->payload_checksum) {
    batch.reset();
  }
  return batch;
}

// A header is proof enough: it was not written before the sync that it speaks of.
Result<std::optional<Position>> LogReader::next_batch_after(Position position, SegmentNumber last) {
  for (Position at = position + kBlockBytes; directory_.segment_of(at) <= last; at += kBlockBytes) {
    TENACE_TRY(load(directory_.segment_of(at)));
    const std::optional<BatchHeader> batch = decode_batch_header(bytes_at(at), directory_.identity, at);
    if (batch && batch->durable > position) return std::optional(at);
  }
  return std::optional<Position>();
}

Status LogReader::deliver(const BatchHeader& batch) {
  Position position = batch.position + kBatchHeaderBytes;
  for (std::string_view rest = bytes_at(position).substr(0, batch.payload_bytes); !rest.empty();) {
    const std::optional<Record> record = decode_record(rest, directory_.identity, position);
    if (!record) return on_damage_(directory_.damage(position, "a record is malformed"));
    TENACE_TRY(sink_(*record));
    rest.remove_prefix(record->size());
    position += record->size();
  }
  return {};
}

// Each record has a checksum of its own, which finds the whole ones among the rubble.
Status LogReader::scavenge(Position from, Position until) {
  while (from < until) {
    TENACE_TRY(load(directory_.segment_of(from)));
    const std::string_view bytes = bytes_at(from).substr(0, std::min(until - from, directory_.batch_limit()));
    // No header is all zeros, so a run of them can be passed at once.
    if (const size_t zeros = std::min(bytes.find_first_not_of('\0'), bytes.size());
        zeros > kRecordHeaderBytes) {
      from += zeros - kRecordHeaderBytes;
      continue;
    }
    const std::optional<Record> record = decode_record(bytes, directory_.identity, from);
    if (record) TENACE_TRY(sink_(*record));
    from += record ? record->size() : 1;
  }
  return {};
}

}  // namespace tenace
