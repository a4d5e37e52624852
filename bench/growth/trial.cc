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
constexpr double kQuietProcessorMs = 1;
constexpr int kMostWindows = 100;

// Puts and gets on a queue of its own. Its calls are due at fixed times, so a stall delays all that fall due
// in it, and cannot hide in the percentile as a single slow call.
Delays delays_during(const std::function<void()>& work) {
  Connection connection;
  const MQHOBJ queue = connection.open("BYSTANDER", MQOO_OUTPUT | MQOO_INPUT_SHARED);
  std::vector<double> delays_ms;
  std::atomic<Steady::time_point> end = Steady::time_point::max();
  std::thread caller([&, start = Steady::now()] {
    for (auto due = start; due <= end.load(); due += kCallInterval) {
      std::this_thread::sleep_until(due);
      MQMD md = {MQMD_DEFAULT};
      if (delays_ms.size() % 2 == 0) {
        connection.put(queue, md, 0, "x");
      } else {
        require(connection.get(queue, md, 0, 0, 1).has_value(), "the other client lost a message");
      }
      delays_ms.push_back(std::chrono::duration<double, std::milli>(Steady::now() - due).count());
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

void Trial::settle() const {
  for (int window = 0; window < kMostWindows; ++window) {
    const double before_ms = server_.processor_ms();
    std::this_thread::sleep_for(kQuietWindow);
    if (server_.processor_ms() - before_ms < kQuietProcessorMs) return;
  }
}

void Trial::measure(const Job& job) {
  Cost& cost = costs_.emplace_back(job.what, job.growth, job.most_mib);
  job.prepare();
  settle();
  server_.forget_peak();
  const double before_ms = server_.processor_ms();
  job.work();
  const auto returned = Steady::now();
  settle();
  const auto aftermath = Steady::now() - returned;
  cost.processor_ms = server_.processor_ms() - before_ms;
  cost.peak_mib = static_cast<double>(server_.peak_resident_bytes()) / kMiB;
  if (!watched_) return;

  job.prepare();
  settle();
  cost.delays = delays_during([&] {
    job.work();
    std::this_thread::sleep_for(aftermath);
  });
}

}  // namespace tenace::bench
