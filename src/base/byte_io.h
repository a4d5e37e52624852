#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tenace {

enum class ByteOrder : uint8_t { kBig = 1, kLittle = 2 };

// Appends to a string that the caller owns.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out, ByteOrder order = ByteOrder::kLittle) : out_(out), order_(order) {}

  void u8(uint8_t value) { out_.push_back(static_cast<char>(value)); }
  void u16(uint16_t value) { integer(value, 2); }
  void u32(uint32_t value) { integer(value, 4); }
  void u64(uint64_t value) { integer(value, 8); }
  void i32(int32_t value) { u32(static_cast<uint32_t>(value)); }
  void i64(int64_t value) { u64(static_cast<uint64_t>(value)); }
  void bytes(std::string_view value) { out_.append(value); }
  void zeros(size_t count) { out_.append(count, '\0'); }
  // A u32 length, then the bytes.
  void counted(std::string_view value) {
    u32(static_cast<uint32_t>(value.size()));
    if (!value.empty()) bytes(value);
  }
  // Exactly `width` bytes: cut, or padded with blanks.
  void padded(std::string_view text, size_t width);

  size_t size() const { return out_.size(); }
  ByteOrder order() const { return order_; }

 private:
  void integer(uint64_t value, size_t width) {
    if (order_ == ByteOrder::kBig) value = __builtin_bswap64(value) >> (64 - 8 * width);
    out_.append(reinterpret_cast<const char*>(&value), width);
  }

  std::string& out_;
  ByteOrder order_;
};

// Reads untrusted bytes. A read past the end yields zeros or an empty view and clears ok() for good, so a
// decoder can read a whole structure and check once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view in, ByteOrder order = ByteOrder::kLittle) : in_(in), order_(order) {}

  uint8_t u8() { return static_cast<uint8_t>(integer(1)); }
  uint16_t u16() { return static_cast<uint16_t>(integer(2)); }
  uint32_t u32() { return static_cast<uint32_t>(integer(4)); }
  uint64_t u64() { return integer(8); }
  int32_t i32() { return static_cast<int32_t>(u32()); }
  int64_t i64() { return static_cast<int64_t>(u64()); }
  std::string_view bytes(size_t count) {
    if (count > remaining()) {
      ok_ = false;
      position_ = in_.size();
      return "";
    }
    position_ += count;
    return {in_.data() + position_ - count, count};
  }
  std::string_view counted() { return bytes(u32()); }
  // A fixed-width text field without its padding.
  std::string_view padded(size_t width);
  std::string_view rest() { return bytes(remaining()); }
  void copy_to(void* destination, size_t count) {
    const std::string_view source = bytes(count);
    if (source.empty()) {
      std::memset(destination, 0, count);
    } else {
      std::memcpy(destination, source.data(), count);
    }
  }
  void skip(size_t count) { bytes(count); }

  bool ok() const { return ok_; }
  size_t position() const { return position_; }
  size_t remaining() const { return in_.size() - position_; }
  ByteOrder order() const { return order_; }

 private:
  uint64_t integer(size_t width) {
    uint64_t value = 0;
    copy_to(&value, width);
    return order_ == ByteOrder::kBig ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
  }

  std::string_view in_;
  size_t position_ = 0;
  ByteOrder order_;
  bool ok_ = true;
};

}  // namespace tenace
