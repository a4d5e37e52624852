#include "server/trouble_log.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace tenace {

void TroubleLog::error(std::string_view id, const std::string& text) {
  if (allowance_ == kBurst) alarm_->start(kRefillMs, [this] { refill(); });
  if (allowance_ == 0) {
    ++left_out_;
  } else {
    --allowance_;
    logger_.error(id, text);
  }
}

void TroubleLog::refill() {
  allowance_ = std::min(allowance_ + kEntriesPerRefill, kBurst);
  if (left_out_ > 0) {
    logger_.warning("TEN4002", fmt::format("{} more entries about connections were left out.",
                                           std::exchange(left_out_, 0)));
  }
  if (allowance_ < kBurst) alarm_->start(kRefillMs, [this] { refill(); });
}

}  // namespace tenace
