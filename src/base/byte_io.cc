#include "base/byte_io.h"

#include <bit>
#include <cstring>

#include "base/text.h"

namespace tenace {

static_assert(std::endian::native == std::endian::little, "Tenace runs on little-endian machines");

void ByteWriter::counted(std::string_view value) {
  u32(static_cast<uint32_t>(value.size()));
  bytes(value);
}

void ByteWriter::padded(std::string_view text, size_t width) {
  text = text.substr(0, width);
  out_.append(text).append(width - text.size(), ' ');
}

void ByteWriter::integer(uint64_t value, size_t width) {
  if (order_ == ByteOrder::kBig) value = __builtin_bswap64(value) >> (64 - 8 * width);
  out_.append(reinterpret_cast<const char*>(&value), width);
}

std::string_view ByteReader::bytes(size_t count) {
  if (count > remaining()) {
    ok_ = false;
    position_ = in_.size();
    return "";
  }
  position_ += count;
  return in_.substr(position_ - count, count);
}

std::string_view ByteReader::padded(size_t width) { return unpadded(bytes(width)); }

void ByteReader::copy_to(void* destination, size_t count) {
  const std::string_view source = bytes(count);
  if (source.empty()) {
    std::memset(destination, 0, count);
  } else {
    std::memcpy(destination, source.data(), count);
  }
}

uint64_t ByteReader::integer(size_t width) {
  uint64_t value = 0;
  copy_to(&value, width);
  return order_ == ByteOrder::kBig ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
}

}  // namespace tenace
