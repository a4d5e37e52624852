#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/logger.h"

namespace tenace {

class ManualClock final : public Clock {
 public:
  int64_t wall_ms() const override { return kStartWallMs + elapsed_ms_; }
  int64_t steady_ms() const override { return elapsed_ms_; }
  void advance_ms(int64_t ms) { elapsed_ms_ += ms; }

 private:
  static constexpr int64_t kStartWallMs = 1'800'000'000'000;
  int64_t elapsed_ms_ = 0;
};

class RecordingLogger final : public Logger {
 public:
  // Each as "AMQ9002I: text".
  const std::vector<std::string>& lines() const { return lines_; }
  bool contains(std::string_view text) const;

 private:
  void write(Severity severity, std::string_view id, const std::string& line) override;

  std::vector<std::string> lines_;
};

}  // namespace tenace
