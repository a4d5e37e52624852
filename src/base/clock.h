#pragma once

#include <cstdint>
#include <string>

namespace tenace {

class Clock {
 public:
  virtual ~Clock() = default;
  // Since the Unix epoch. It can jump: use it for time stamps and expiry only.
  virtual int64_t wall_ms() const = 0;
  // Never goes back: use it for waits and time-outs.
  virtual int64_t steady_ms() const = 0;
};

const Clock& system_clock();

// Real time, for statistics only: nothing may be decided by it, so that simulations stay repeatable.
int64_t stopwatch_us();

// strftime in UTC.
std::string format_utc(int64_t wall_ms, const char* format);

}  // namespace tenace
