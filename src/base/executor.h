#pragma once

#include <cstdint>
#include <functional>

namespace tenace {

// Work in one lane runs in order, one piece at a time. Lanes run beside each other.
enum class Lane : uint8_t { kLog, kRead, kBackground, kPassword, kAccounts };
inline constexpr int kLaneCount = 5;

// Keeps slow work off the engine thread.
class Executor {
 public:
  virtual ~Executor() = default;
  // Called on the engine thread. `work` runs on the lane; then `done` runs on the engine thread, never
  // inside this call.
  virtual void run(Lane lane, std::function<void()> work, std::function<void()> done) = 0;
};

}  // namespace tenace
