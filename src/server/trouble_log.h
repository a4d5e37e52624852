#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/alarm.h"
#include "base/logger.h"

namespace tenace {

// Errors that peers can cause at will. A flood of them is counted instead of written.
class TroubleLog {
 public:
  TroubleLog(Logger& logger, Alarms& alarms) : logger_(logger), alarm_(alarms.make_alarm()) {}

  void error(std::string_view id, const std::string& text);

 private:
  static constexpr size_t kBurst = 200;
  static constexpr size_t kEntriesPerRefill = 5;
  static constexpr int64_t kRefillMs = 250;

  void refill();

  Logger& logger_;
  const std::unique_ptr<Alarm> alarm_;  // Runs while the allowance is below kBurst.
  size_t allowance_ = kBurst;
  size_t left_out_ = 0;
};

}  // namespace tenace
