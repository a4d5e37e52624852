#include "server/node/last_census.h"

#include <mutex>
#include <utility>

namespace tenace {
namespace {

// Both threads write through the same draft file.
void save_census_in_turn(const Census& census, const std::string& path) {
  static std::mutex turn;
  const std::lock_guard lock(turn);
  save_census(census, path);
}

}  // namespace

void LastCensus::set(Census census) {
  census_ = std::move(census);
  stale_ = true;
  if (!saving_) save_later();
}

void LastCensus::save_now() const {
  if (census_) save_census_in_turn(*census_, path_);
}

void LastCensus::save_later() {
  saving_ = std::exchange(stale_, false);
  if (!saving_) return;
  executor_.run(
      Lane::kBackground, [census = *census_, path = path_] { save_census_in_turn(census, path); },
      [this] { save_later(); });
}

}  // namespace tenace
