#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "base/clock.h"
#include "base/logger.h"

namespace tenace::core {

// Warnings that a looping program could repeat without end.
class RefusalLog {
 public:
  RefusalLog(const Clock& clock, Logger& logger) : clock_(clock), logger_(logger) {}

  // Logs the warning, unless the same one was logged a moment ago.
  void note(std::string_view id, const std::string& text);

 private:
  const Clock& clock_;
  Logger& logger_;
  std::unordered_map<std::string, int64_t> logged_at_ms_;
};

}  // namespace tenace::core
