#pragma once

#include <sched.h>

#include <algorithm>
#include <chrono>

#include "base/environment.h"

namespace tenace {

// Going to sleep and being woken costs more than a short wait. So while recent waits were short, a thread
// looks again for a moment before it sleeps. It yields between looks, because the thread that it waits for
// may need this core. TENACE_SPIN=off makes it sleep at once.
class Spinner {
 public:
  // Long enough for a client to turn round, and for the queue manager to sync a quick disk.
  static constexpr std::chrono::microseconds kForNextCall{100};
  static constexpr std::chrono::microseconds kForAnswer{400};

  explicit Spinner(std::chrono::microseconds short_wait) : short_wait_(short_wait) {
    if (environment("TENACE_SPIN") == "off") short_wait_ = {};
  }

  // Returns once `ready` has been true, or else after one call of `sleep`.
  template <typename Ready, typename Sleep>
  void wait(Ready ready, Sleep sleep) {
    const auto start = std::chrono::steady_clock::now();
    const auto is_short = [&] { return std::chrono::steady_clock::now() - start < short_wait_; };
    while (credit_ > 0 && is_short()) {
      if (ready()) return learn(is_short());
      sched_yield();
    }
    sleep();
    learn(is_short());
  }

 private:
  static constexpr int kMostCredit = 4;

  void learn(bool was_short) { credit_ = was_short ? std::min(credit_ + 1, kMostCredit) : credit_ / 2; }

  std::chrono::microseconds short_wait_;
  int credit_ = 0;
};

}  // namespace tenace
