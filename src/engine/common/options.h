#pragma once

#include <cstdint>

namespace tenace::core {

// Whether `options` has more than one of `set`.
inline bool has_several(int32_t options, int32_t set) {
  const auto given = static_cast<uint32_t>(options & set);
  return (given & (given - 1)) != 0;
}

}  // namespace tenace::core
