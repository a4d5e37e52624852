#include "store/kept_file.h"

#include <fmt/core.h>

#include "store/records.h"

namespace tenace {
namespace {

constexpr std::string_view kUnfinishedKeptName = "kept.new";
constexpr std::string_view kDamagedKeptName = "kept.damaged";
constexpr size_t kKeptBufferBytes = 1 << 20;

// Moves `offset` past the record. The summary points into the payload's buffer.
Result<KeptRecord> read_kept_record(const LogDirectory& directory, File& file, uint64_t file_size,
                                    uint64_t& offset) {
  const std::string path = directory.path(kKeptName);
  TENACE_ASSIGN(const std::string header, file.read_string(offset, kRecordHeaderBytes));
  const uint64_t size = claimed_record_bytes(header);
  if (offset + size > file_size) return damage_at(path, offset, "a record runs past the end of the file");
  TENACE_ASSIGN(std::string read, file.read_string(offset, size));
  const SharedBytes bytes(std::move(read));
  const std::optional<Record> record = decode_record(bytes.view(), directory.identity, offset);
  if (!record) return damage_at(path, offset, "a record is damaged");
  if (record->type != kKeptRecord) return newer_format(path, "an unknown kind of record");
  ByteReader in(record->payload);
  KeptRecord kept{in.u64(), in.u32(), in.bytes(in.u8())};
  if (!in.ok()) return damage_at(path, offset, "a record is malformed");
  kept.payload = bytes.slice(kRecordHeaderBytes + in.position());
  offset += size;
  return kept;
}

}  // namespace

Status KeptWriter::add(const KeptRecord& record) {
  TENACE_CHECK(record.summary.size() <= kMaxSummaryBytes);
  std::string head;
  ByteWriter out(head);
  out.u64(record.number);
  out.u32(record.backout_count);
  out.u8(static_cast<uint8_t>(record.summary.size()));
  out.bytes(record.summary);
  const size_t start = buffer_.size();
  buffer_.resize(start + kRecordHeaderBytes + head.size() + record.payload.size());
  encode_record(buffer_.data() + start, directory_.identity, offset_ + start, kKeptRecord, head,
                record.payload.view());
  ++count_;
  return buffer_.size() < kKeptBufferBytes ? Status() : write_buffer();
}

Status KeptWriter::write_buffer() {
  if (!file_) {
    TENACE_ASSIGN(file_, directory_.files.open(directory_.path(kUnfinishedKeptName), OpenMode::kCreate));
  }
  TENACE_TRY(file_->write(offset_, buffer_));
  offset_ += buffer_.size();
  buffer_.clear();
  return {};
}

Status KeptWriter::finish() {
  if (count_ == 0) return {};
  TENACE_TRY(write_buffer());
  TENACE_TRY(file_->write(0, seal(FileKind::kKept, directory_.identity, bytes_of(count_))));
  TENACE_TRY(file_->sync());
  TENACE_TRY(directory_.files.rename(directory_.path(kUnfinishedKeptName), directory_.path(kKeptName)));
  return directory_.files.sync_directory(directory_.root);
}

Status KeptWriter::abandon() {
  file_.reset();
  return directory_.files.remove(directory_.path(kUnfinishedKeptName));
}

Status read_kept_file(const LogDirectory& directory, const std::function<Status(const KeptRecord&)>& sink,
                      const std::function<Status(const Error&)>& on_damage) {
  const std::string path = directory.path(kKeptName);
  const auto file = directory.files.open(path, OpenMode::kRead);
  if (file.reason() == kNoSuchFile) return {};
  TENACE_TRY(file);
  const auto lose = [&](const Error& error, const std::string& how_many) -> Status {
    if (error.reason == kNewerFormat) return error;
    return on_damage({kDamaged, fmt::format("{}. {} non-persistent messages that the last stop kept are lost",
                                            error.text, how_many)});
  };
  const Result<std::string> header = directory.read_own(**file, path, FileKind::kKept);
  if (!header.ok()) return lose(header.error(), "All");
  TENACE_ASSIGN(const uint64_t size, (*file)->size());
  uint64_t offset = kSealHeaderBytes + header->size();
  for (uint64_t left = ByteReader(*header).u64(); left > 0; --left) {
    const Result<KeptRecord> record = read_kept_record(directory, **file, size, offset);
    if (!record.ok()) return lose(record.error(), std::to_string(left));
    TENACE_TRY(sink(*record));
  }
  return {};
}

Status retire_kept_file(const LogDirectory& directory, bool damaged) {
  const std::string path = directory.path(kKeptName);
  TENACE_TRY(directory.files.remove(directory.path(kUnfinishedKeptName)));
  TENACE_TRY(damaged ? directory.files.rename(path, directory.path(kDamagedKeptName))
                     : directory.files.remove(path));
  return directory.files.sync_directory(directory.root);
}

}  // namespace tenace
