#include "log/log_directory.h"

#include <bit>

#include <fmt/core.h>

#include "base/byte_io.h"
#include "base/text.h"
#include "log/aligned_buffer.h"

namespace tenace {
namespace {

Status fill_with_zeros(File& file, size_t size, size_t step) {
  AlignedBuffer zeros(step);
  std::fill_n(zeros.data(), step, '\0');
  for (size_t offset = 0; offset < size; offset += step) TENACE_TRY(file.write(offset, {zeros.data(), step}));
  return {};
}

}  // namespace

bool is_segment_size(uint64_t bytes) {
  return std::has_single_bit(bytes) && bytes >= kMinSegmentBytes && bytes <= kMaxSegmentFileBytes;
}

std::vector<uint64_t> numbered_files(const std::vector<std::string>& names, std::string_view prefix) {
  std::vector<uint64_t> numbers;
  for (const std::string_view name : names) {
    if (!name.starts_with(prefix)) continue;
    const std::optional<int64_t> number = parse_integer(name.substr(prefix.size()));
    if (number && *number >= 0) numbers.push_back(static_cast<uint64_t>(*number));
  }
  std::ranges::sort(numbers);
  return numbers;
}

SegmentFileHeader decode_segment_header(std::string_view sealed_body) {
  ByteReader in(sealed_body);
  return {in.u64(), in.u32()};
}

Cursor LogDirectory::cursor_after(const BatchHeader& batch) const {
  const Position next = batch.ends_segment ? first_batch_of(segment_of(batch.position) + 1)
                                           : batch.position + batch_bytes(batch.payload_bytes);
  return {next, batch.header_checksum, batch.epoch};
}

std::string LogDirectory::path(std::string_view prefix, uint64_t number) const {
  return fmt::format("{}/{}{:010}", root, prefix, number);
}

Error LogDirectory::damage(Position position, std::string_view what) const {
  return damage_at(segment_path(segment_of(position)), offset_of(position), what);
}

Result<std::string> LogDirectory::read_own(File& file, const std::string& file_path, FileKind kind) const {
  TENACE_ASSIGN(Sealed sealed, read_sealed(file, file_path, kind));
  if (sealed.identity != identity)
    return damage_at(file_path, 0, "the file belongs to another queue manager");
  return std::move(sealed.body);
}

Result<std::unique_ptr<File>> LogDirectory::open_segment(SegmentNumber segment) const {
  const std::string name = segment_path(segment);
  auto file = files.open(name, OpenMode::kRead);
  if (file.reason() == kNoSuchFile) return damage_at(name, 0, "the segment is missing");
  TENACE_TRY(file);
  TENACE_ASSIGN(const std::string body, read_own(**file, name, FileKind::kSegment));
  const SegmentFileHeader header = decode_segment_header(body);
  if (header.number != segment || header.segment_bytes != segment_bytes) {
    return damage_at(name, 0, fmt::format("the file holds segment {}", header.number));
  }
  TENACE_ASSIGN(const uint64_t size, (*file)->size());
  if (size < segment_bytes) return damage_at(name, size, "the segment has been cut short");
  return file;
}

Status LogDirectory::allocate_spare(const std::string& spare_path) const {
  TENACE_ASSIGN(const auto file, files.open(spare_path, OpenMode::kCreate));
  Status status = file->allocate(segment_bytes);
  if (!status.ok()) TENACE_TRY(files.remove(spare_path));
  return status;
}

Result<std::unique_ptr<File>> LogDirectory::activate(const std::string& spare_path, SegmentNumber segment,
                                                     bool fill) const {
  const std::string name = segment_path(segment);
  auto file = files.open(spare_path, OpenMode::kDirect);
  if (file.reason() == kNoSuchFile) {
    // An earlier try got as far as the rename.
    TENACE_TRY(open_segment(segment));
    TENACE_TRY(files.sync_directory(root));
    return files.open(name, OpenMode::kDirect);
  }
  TENACE_TRY(file);
  TENACE_TRY((*file)->allocate(segment_bytes));
  if (fill) TENACE_TRY(fill_with_zeros(**file, segment_bytes, batch_limit()));

  std::string body;
  ByteWriter out(body);
  out.u64(segment);
  out.u32(segment_bytes);
  AlignedBuffer block(kBlockBytes);
  std::fill_n(block.data(), kBlockBytes, '\0');
  seal(FileKind::kSegment, identity, body).copy(block.data(), kBlockBytes);
  TENACE_TRY((*file)->write(0, {block.data(), kBlockBytes}));
  TENACE_TRY((*file)->sync());
  TENACE_TRY(files.rename(spare_path, name));
  TENACE_TRY(files.sync_directory(root));
  return files.open(name, OpenMode::kDirect);  // Again, so that its errors bear the new name.
}

}  // namespace tenace
