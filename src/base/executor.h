#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/bytes.h"
#include "base/file_system.h"

namespace tenace {

// Work in one lane runs in order, one piece at a time. Lanes run beside each other.
enum class Lane : uint8_t { kLog, kRead, kBackground, kPassword, kAccounts, kReports, kKeys };
inline constexpr int kLaneCount = 7;

struct DirectRead {
  std::shared_ptr<File> file;  // Open for direct reads. The range need not be aligned.
  uint64_t offset = 0;
  size_t count = 0;
  std::function<void(std::optional<SharedBytes>)> done;  // None if it failed, or would have had to wait.
};

// Keeps slow work off the engine thread.
class Executor {
 public:
  virtual ~Executor() = default;
  // Called on the engine thread. `work` runs on the lane; then `done` runs on the engine thread, never
  // inside this call.
  virtual void run(Lane lane, std::function<void()> work, std::function<void()> done) = 0;
  // Starts a read that runs beside all others and needs no lane. It ends as above. False if it cannot start.
  virtual bool read_directly(DirectRead request) = 0;
};

}  // namespace tenace
