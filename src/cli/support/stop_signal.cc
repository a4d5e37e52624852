#include "cli/support/stop_signal.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

namespace tenace {
namespace {

std::atomic<bool> stop_was_requested = false;

}  // namespace

void request_stop() { stop_was_requested = true; }

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { request_stop(); };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // As under nohup.
  }
}

bool pause_unless_stopped(int64_t milliseconds) {
  constexpr int64_t kStepMs = 50;
  for (; milliseconds > 0 && !stop_was_requested; milliseconds -= kStepMs)
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min(milliseconds, kStepMs)));
  return !stop_was_requested;
}

}  // namespace tenace
