#include "measure.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "base/random.h"
#include "support.h"

namespace tenace::bench {

double now_us() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

void Ledger::stamp(std::string& body) {
  const uint64_t number = ++sent_;
  std::memcpy(body.data(), &number, sizeof number);
  balance_ += SeededRandom(number + body.size()).next();
}

void Ledger::record(std::string_view body) {
  uint64_t number = 0;
  std::memcpy(&number, body.data(), std::min(sizeof number, body.size()));
  balance_ -= SeededRandom(number + body.size()).next();
  ++received_;
}

void Ledger::require_balanced() const {
  require(sent_ == received_ && balance_ == 0, "sent " + std::to_string(sent_) + " messages, and " +
                                                   std::to_string(received_) + " or other ones arrived");
}

void Latencies::merge(const std::vector<float>& samples_us) {
  const std::lock_guard lock(mutex_);
  samples_us_.insert(samples_us_.end(), samples_us.begin(), samples_us.end());
}

void Latencies::report(Figures& figures) {
  if (samples_us_.empty()) return;
  std::ranges::sort(samples_us_);
  for (const auto& [name, per_mille] : {std::pair("p50_us", 500), {"p99_us", 990}, {"p999_us", 999}}) {
    figures[name] = samples_us_[samples_us_.size() * per_mille / 1000];
  }
}

}  // namespace tenace::bench
