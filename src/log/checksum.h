#pragma once

#include <cstdint>
#include <string_view>

namespace tenace {

// CRC-32C. Pass an earlier result as `so_far` to continue it.
uint32_t checksum(std::string_view bytes, uint32_t so_far = 0);

// A starting value that ties a checksum to two numbers which are not among the bytes.
uint32_t checksum_seed(uint64_t first, uint64_t second);

}  // namespace tenace
