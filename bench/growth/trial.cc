#include "growth/trial.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace tenace::bench {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr auto kCallInterval = 500us;
constexpr auto kQuietWindow = 50ms;
constexpr double kIdleShare = 0.02, kWatchedIdleShare = 0.3;
constexpr int kMostWindows = 2400;

// Puts and gets on a queue of its own, at fixed times. A call that falls due while another is under way
// counts as waiting until that one ends, so a stall cannot hide in the percentile as a single slow call.
Delays delays_during(const std::function<void()>& work) {
  Connection connection;
  const MQHOBJ queue = connection.open("BYSTANDER", MQOO_OUTPUT | MQOO_INPUT_SHARED);
  std::vector<double> delays_ms;
  std::atomic<Steady::time_point> end = Steady::time_point::max();
  std::thread caller([&, start = Steady::now()] {
    bool puts = true;
    for (auto due = start; due <= end.load(); puts = !puts) {
      std::this_thread::sleep_until(due);
      MQMD md = {MQMD_DEFAULT};
      if (puts) {
        connection.put(queue, md, 0, "x");
      } else {
        require(connection.get(queue, md, 0, 0, 1).has_value(), "the other client lost a message");
      }
      for (const auto now = Steady::now(); due <= now; due += kCallInterval)
        delays_ms.push_back(std::chrono::duration<double, std::milli>(now - due).count());
    }
  });
  work();
  end = Steady::now();
  caller.join();
  std::ranges::sort(delays_ms);
  return {delays_ms[delays_ms.size() * 999 / 1000], delays_ms.back()};
}

}  // namespace

Trial::Trial(uint64_t size, bool watched) : size_(size), watched_(watched) {
  mqsc("DEFINE QLOCAL(BYSTANDER)\nALTER QMGR MAXHANDS(999999) MAXUMSGS(999999)");
}

void Trial::settle(double share_of_core) const {
  for (int window = 0; window < kMostWindows; ++window) {
    const double before_ms = server_.processor_ms();
    std::this_thread::sleep_for(kQuietWindow);
    if (server_.processor_ms() - before_ms < share_of_core * static_cast<double>(kQuietWindow.count()))
      return;
  }
  require(false, "the queue manager does not come to rest");
}

void Trial::measure(const Job& job) {
  Cost& cost = costs_.emplace_back(job.what, job.growth, job.most_mib);
  job.prepare();
  settle(kIdleShare);
  server_.forget_peak();
  const double before_ms = server_.processor_ms();
  if (watched_) {
    cost.delays = delays_during([&] {
      job.work();
      settle(kWatchedIdleShare);
    });
  } else {
    job.work();
    settle(kIdleShare);
  }
  cost.processor_ms = server_.processor_ms() - before_ms;
  cost.peak_mib = static_cast<double>(server_.peak_resident_bytes()) / kMiB;
}

}  // namespace tenace::bench
