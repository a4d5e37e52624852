#pragma once

#include <sched.h>

#include <algorithm>
#include <chrono>

namespace tenace {

// Going to sleep and being woken costs more than a short wait. So while recent waits were short, a thread
// looks again for a moment before it sleeps. It yields between looks, because the thread that it waits for
// may need this core.
class Spinner {
 public:
  // Returns once `ready` has been true, or else after one call of `sleep`.
  template <typename Ready, typename Sleep>
  void wait(Ready ready, Sleep sleep) {
    const auto start = std::chrono::steady_clock::now();
    const auto is_short = [start] { return std::chrono::steady_clock::now() - start < kShortWait; };
    while (credit_ > 0 && is_short()) {
      if (ready()) return learn(is_short());
      sched_yield();
    }
    sleep();
    learn(is_short());
  }

 private:
  static constexpr std::chrono::microseconds kShortWait{60};
  static constexpr int kMostCredit = 4;

  void learn(bool was_short) { credit_ = was_short ? std::min(credit_ + 1, kMostCredit) : credit_ / 2; }

  int credit_ = 0;
};

}  // namespace tenace
