#include "log/checksum.h"

#include <algorithm>

#include <isa-l/crc.h>

#include "base/bytes.h"

namespace tenace {

uint32_t checksum(std::string_view bytes, uint32_t so_far) {
  constexpr size_t kMaxStepBytes = 1 << 30;  // The library takes an int.
  uint32_t state = ~so_far;
  while (!bytes.empty()) {
    const size_t step = std::min(bytes.size(), kMaxStepBytes);
    state = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
                        static_cast<int>(step), state);
    bytes.remove_prefix(step);
  }
  return ~state;
}

uint32_t checksum_seed(uint64_t first, uint64_t second) {
  const uint64_t both[] = {first, second};
  return checksum(bytes_of(both));
}

}  // namespace tenace
