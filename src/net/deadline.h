#pragma once

#include <poll.h>

#include <algorithm>
#include <cstdint>

#include "base/clock.h"
#include "net/socket.h"

namespace tenace {

class Deadline {
 public:
  // Never, if `timeout_ms` is negative.
  explicit Deadline(int64_t timeout_ms)
      : end_ms_(timeout_ms < 0 ? -1 : system_clock().steady_ms() + timeout_ms) {}

  // As poll() takes it.
  int left_ms() const {
    if (end_ms_ < 0) return -1;
    return static_cast<int>(std::clamp<int64_t>(end_ms_ - system_clock().steady_ms(), 0, INT32_MAX));
  }

 private:
  int64_t end_ms_;
};

// False if the deadline passes first. A signal does not end the wait.
inline bool wait_until_ready(const SocketHandle& socket, short events, const Deadline& deadline) {
  for (pollfd waited{socket.get(), events, 0};;) {
    if (::poll(&waited, 1, deadline.left_ms()) > 0) return true;
    if (deadline.left_ms() == 0) return false;
  }
}

}  // namespace tenace
