#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/result.h"
#include "net/event_loop.h"
#include "net/stream.h"

namespace tenace {

// An outgoing TCP connection in the making. Destroying it gives the attempt up.
class Dialer {
 public:
  using Done = std::function<void(Result<std::unique_ptr<Stream>>)>;
  virtual ~Dialer() = default;
};

// Resolves the host off the loop, then tries each of its addresses. Each step may take `timeout_ms`. `done`
// runs once, from the loop, and may destroy the dialer. It fails with 2538.
std::unique_ptr<Dialer> dial(EventLoop& loop, Endpoint endpoint, int64_t timeout_ms, Dialer::Done done);

}  // namespace tenace
