#include "store/scratch.h"

#include <bit>

#include "base/byte_io.h"
#include "log/checksum.h"

namespace tenace {
namespace {

constexpr uint64_t kMinCellBytes = 512;
constexpr uint64_t kCellSizesPerDoubling = 4;
constexpr size_t kCellChecksumBytes = 4;
constexpr int kCellIndexBits = 32;
constexpr uint64_t kMinGapBytes = 64 * kMinCellBytes;
constexpr size_t kMaxCopiedPayloadBytes = 64 << 10;

uint64_t cell_bytes_for(size_t payload_bytes) {
  const uint64_t needed = std::max(payload_bytes + kCellChecksumBytes, kMinCellBytes);
  const uint64_t step = std::bit_floor(needed) / kCellSizesPerDoubling;
  return (needed + step - 1) / step * step;
}

uint64_t size_of_cell(ScratchCell cell) { return cell >> kCellIndexBits; }
uint64_t index_of_cell(ScratchCell cell) { return static_cast<uint32_t>(cell); }
uint64_t offset_of_cell(ScratchCell cell) { return index_of_cell(cell) * size_of_cell(cell); }

}  // namespace

ScratchCell ScratchCells::allocate(size_t payload_bytes) {
  const uint64_t cell_bytes = cell_bytes_for(payload_bytes);
  Shelf& shelf = shelves_[cell_bytes];
  size_t& word = shelf.first_open_word;
  while (word < shelf.used.size() && shelf.used[word] == UINT64_MAX) ++word;
  if (word == shelf.used.size()) {
    shelf.used.push_back(0);
    shelf.backed.push_back(0);
  }
  const int bit = std::countr_one(shelf.used[word]);
  shelf.used[word] |= uint64_t{1} << bit;
  shelf.backed[word] |= uint64_t{1} << bit;
  ++shelf.used_count;
  bytes_ += cell_bytes;
  return cell_bytes << kCellIndexBits | (word * 64 + static_cast<size_t>(bit));
}

void ScratchCells::free(ScratchCell cell) {
  Shelf& shelf = shelves_.at(size_of_cell(cell));
  const size_t word = index_of_cell(cell) / 64;
  shelf.used[word] &= ~(uint64_t{1} << index_of_cell(cell) % 64);
  shelf.first_open_word = std::min(shelf.first_open_word, word);
  --shelf.used_count;
  shelf.shrunk = true;
  bytes_ -= size_of_cell(cell);
}

std::vector<ScratchGap> ScratchCells::take_gaps() {
  std::vector<ScratchGap> gaps;
  for (auto& [cell_bytes, shelf] : shelves_) {
    if (shelf.used_count == 0) {
      gaps.push_back({cell_bytes});
    } else if (std::exchange(shelf.shrunk, false)) {
      collect_gaps(cell_bytes, shelf, gaps);
    }
  }
  std::erase_if(shelves_, [](const auto& shelf) { return shelf.second.used_count == 0; });
  return gaps;
}

void ScratchCells::collect_gaps(uint64_t cell_bytes, Shelf& shelf, std::vector<ScratchGap>& gaps) {
  for (size_t word = 0; word < shelf.used.size(); ++word) {
    for (uint64_t idle = shelf.backed[word] & ~shelf.used[word]; idle != 0;) {
      const int first = std::countr_zero(idle);
      const int length = std::countr_one(idle >> first);
      const uint64_t run = UINT64_MAX >> (64 - length) << first;
      idle &= ~run;
      const ScratchGap gap{cell_bytes, (word * 64 + first) * cell_bytes, length * cell_bytes};
      if (gap.count < kMinGapBytes) continue;
      shelf.backed[word] &= ~run;
      ScratchGap* last = gaps.empty() ? nullptr : &gaps.back();
      if (last != nullptr && last->cell_bytes == cell_bytes && last->offset + last->count == gap.offset) {
        last->count += gap.count;
      } else {
        gaps.push_back(gap);
      }
    }
  }
}

Result<File*> ScratchFiles::file_of(uint64_t cell_bytes) {
  std::unique_ptr<File>& file = open_[cell_bytes];
  if (!file) {
    TENACE_ASSIGN(file,
                  directory_.files.open(directory_.path(kScratchPrefix, cell_bytes), OpenMode::kCreate));
  }
  return file.get();
}

Status ScratchFiles::write(ScratchCell cell, MessageNumber number, std::string_view payload) {
  TENACE_ASSIGN(File* const file, file_of(size_of_cell(cell)));
  std::string start;
  ByteWriter(start).u32(checksum(payload, checksum_seed(directory_.identity, number)));
  if (payload.size() <= kMaxCopiedPayloadBytes)
    return file->write(offset_of_cell(cell), start.append(payload));
  TENACE_TRY(file->write(offset_of_cell(cell), start));
  return file->write(offset_of_cell(cell) + kCellChecksumBytes, payload);
}

Result<SharedBytes> ScratchFiles::read(ScratchCell cell, MessageNumber number, size_t payload_bytes) {
  TENACE_ASSIGN(File* const file, file_of(size_of_cell(cell)));
  TENACE_ASSIGN(std::string bytes,
                file->read_string(offset_of_cell(cell), kCellChecksumBytes + payload_bytes));
  ByteReader in(bytes);
  const uint32_t expected = in.u32();
  if (expected != checksum(in.bytes(payload_bytes), checksum_seed(directory_.identity, number)) || !in.ok()) {
    return damage_at(directory_.path(kScratchPrefix, size_of_cell(cell)), offset_of_cell(cell),
                     "non-persistent message " + std::to_string(number) + " is damaged");
  }
  return SharedBytes(std::move(bytes)).slice(kCellChecksumBytes);
}

Status ScratchFiles::give_back(const std::vector<ScratchGap>& gaps) {
  for (const ScratchGap& gap : gaps) {
    if (gap.count == 0) {
      open_.erase(gap.cell_bytes);
      TENACE_TRY(directory_.files.remove(directory_.path(kScratchPrefix, gap.cell_bytes)));
    } else {
      TENACE_ASSIGN(File* const file, file_of(gap.cell_bytes));
      file->discard(gap.offset, gap.count);
    }
  }
  return {};
}

Status wipe_scratch(const LogDirectory& directory) {
  TENACE_ASSIGN(const std::vector<std::string> names, directory.files.list(directory.root));
  for (const uint64_t cell_bytes : numbered_files(names, kScratchPrefix)) {
    TENACE_TRY(directory.files.remove(directory.path(kScratchPrefix, cell_bytes)));
  }
  return {};
}

}  // namespace tenace
