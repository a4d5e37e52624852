#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace tenace {

struct LatencyHistogram {
  static constexpr std::array<int64_t, 13> kBoundsUs = {
      100, 250, 500, 1000, 2500, 5000, 10'000, 25'000, 50'000, 100'000, 250'000, 1'000'000, 5'000'000};

  // counts[i] is of the durations above bound i - 1 and up to bound i. The last is of all longer ones.
  std::array<uint64_t, kBoundsUs.size() + 1> counts{};
  int64_t total_us = 0;

  void add(int64_t duration_us) {
    ++counts[std::lower_bound(kBoundsUs.begin(), kBoundsUs.end(), duration_us) - kBoundsUs.begin()];
    total_us += duration_us;
  }
};

}  // namespace tenace
