#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace tenace {

// Two moving averages of a figure that is never negative: over about its last 8 samples, and its last 128.
class Indicator {
 public:
  void add(int64_t sample) {
    const auto value = static_cast<double>(sample);
    if (recent_ < 0) recent_ = longer_ = value;
    recent_ += (value - recent_) / 8;
    longer_ += (value - longer_) / 128;
  }

  // As a status field has them. Both are -1, for "not available", before the first sample.
  std::vector<int32_t> pair() const { return {rounded(recent_), rounded(longer_)}; }

 private:
  static int32_t rounded(double value) {
    return static_cast<int32_t>(std::lround(std::min(value, 999'999'999.0)));
  }

  double recent_ = -1;
  double longer_ = -1;
};

}  // namespace tenace
