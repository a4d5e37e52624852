#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace tenace {

// Bits beyond its bytes are clear.
class Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(std::string_view bytes) : bytes_(bytes) {}

  bool test(uint32_t bit) const { return bit / 8 < bytes_.size() && (bytes_[bit / 8] & mask(bit)) != 0; }
  void set(uint32_t bit) {
    if (bit / 8 >= bytes_.size()) bytes_.resize(bit / 8 + 1);
    bytes_[bit / 8] |= mask(bit);
  }
  void clear(uint32_t bit) {
    if (test(bit)) bytes_[bit / 8] ^= mask(bit);
  }

  size_t count() const {
    size_t total = 0;
    for (const char byte : bytes_) total += static_cast<size_t>(std::popcount(static_cast<uint8_t>(byte)));
    return total;
  }
  // Without the zeros at the end.
  std::string_view bytes() const {
    return std::string_view(bytes_).substr(0, bytes_.find_last_not_of('\0') + 1);
  }
  bool none() const { return bytes().empty(); }

 private:
  static char mask(uint32_t bit) { return static_cast<char>(1 << (bit % 8)); }

  std::string bytes_;
};

}  // namespace tenace
