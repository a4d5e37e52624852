#pragma once

#include <algorithm>
#include <cstdint>

#include "base/histogram.h"

namespace tenace {

// How long the event loop's turns took, from their first event until it was free again. That is how long any
// other event may have had to wait.
class TurnTimes {
 public:
  static constexpr int64_t kWindowUs = 60'000'000;

  void add(int64_t start_us, int64_t end_us) {
    const int64_t window = end_us / kWindowUs;
    if (window != window_) {
      longest_before_us_ = window == window_ + 1 ? longest_us_ : 0;
      longest_us_ = 0;
      window_ = window;
    }
    longest_us_ = std::max(longest_us_, end_us - start_us);
    all_.add(end_us - start_us);
  }

  // A turn counts for one window at least, and two at most.
  int64_t recent_longest_us() const { return std::max(longest_us_, longest_before_us_); }
  const LatencyHistogram& all() const { return all_; }

 private:
  LatencyHistogram all_;
  int64_t window_ = 0;
  int64_t longest_us_ = 0;
  int64_t longest_before_us_ = 0;
};

}  // namespace tenace
