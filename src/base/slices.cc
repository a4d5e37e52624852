#include "base/slices.h"

#include <algorithm>

namespace tenace {
namespace {

bool has_more_after_slice(const Slices::Step& step) {
  for (size_t i = 0; i < Slices::kStepsPerSlice; ++i) {
    if (!step()) return false;
  }
  return true;
}

}  // namespace

void Slices::run(Step step) {
  if (!has_more_after_slice(step)) return;
  if (jobs_.empty()) alarm_->start(0, [this] { take_turn(); });
  jobs_.push_back(std::move(step));
}

void Slices::take_turn() {
  Step step = std::move(jobs_.front());
  jobs_.pop_front();
  if (has_more_after_slice(step)) {
    const auto place = static_cast<ptrdiff_t>(std::min(jobs_.size(), kMostAtOnce - 1));
    jobs_.insert(jobs_.begin() + place, std::move(step));
  }
  if (!jobs_.empty()) alarm_->start(0, [this] { take_turn(); });
}

}  // namespace tenace
