#pragma once

#include <algorithm>

#include "base/clock.h"

namespace tenace {

// The time by which a member judges the others' silence. It stands still while a new leader builds its
// engine: with millions of messages that outlasts an election time-out, and each leader in turn would be
// deposed.
class GroupClock final : public Clock {
 public:
  explicit GroupClock(const Clock& real) : real_(real) {}

  int64_t wall_ms() const override { return real_.wall_ms(); }
  int64_t steady_ms() const override { return std::max(real_.steady_ms() - skipped_ms_, stopped_at_ms_); }

  // Replaces any stop under way, so 0 ends it.
  void stop_for(int64_t duration_ms) {
    stopped_at_ms_ = steady_ms();
    skipped_ms_ = real_.steady_ms() + duration_ms - stopped_at_ms_;
  }
  bool stopped() const { return real_.steady_ms() - skipped_ms_ < stopped_at_ms_; }

  // When the real clock will reach a deadline on this one.
  int64_t real_ms(int64_t deadline_ms) const {
    if (deadline_ms == INT64_MAX) return deadline_ms;
    return deadline_ms <= stopped_at_ms_ ? real_.steady_ms() : deadline_ms + skipped_ms_;
  }

 private:
  const Clock& real_;
  int64_t skipped_ms_ = 0;
  int64_t stopped_at_ms_ = INT64_MIN;
};

}  // namespace tenace
