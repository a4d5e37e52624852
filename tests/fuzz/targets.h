#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenace::fuzz {

// A parser under test. `run` must return for any input, and aborts if a property fails.
struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  // Valid inputs to start from.
  std::vector<std::string> (*seeds)();
};

#define TENACE_FUZZ_TARGET(name)            \
  void fuzz_##name(std::string_view input); \
  std::vector<std::string> name##_seeds();
#include "fuzz/targets.inc"
#undef TENACE_FUZZ_TARGET

inline constexpr Target kTargets[] = {
#define TENACE_FUZZ_TARGET(name) {#name, fuzz_##name, name##_seeds},
#include "fuzz/targets.inc"
#undef TENACE_FUZZ_TARGET
};

}  // namespace tenace::fuzz
