#pragma once

#include <cstdint>

#include "base/result.h"

namespace tenace {

// One part of a running queue manager, on the event loop's thread. See Parts for their order. It can be
// destroyed at any stage, and then leaves no timer, socket or thread that refers to it.
class Service {
 public:
  virtual ~Service() = default;

  // An error ends the start of the queue manager.
  virtual Status start() { return {}; }
  // Every part has started, and the start-up scripts have been applied.
  virtual void ready() {}
  // A stop has begun, and the engine refuses new connections. Applications may carry on, and commands must
  // still get through. Channels finish their batches.
  virtual void quiesce() {}
  // A controlled stop waits for this, and for the last application to disconnect.
  virtual bool quiesced() const { return true; }
  // Take no more requests, answer those under way, then end every connection to the engine.
  virtual void stop() {}
  // The store closes once this holds for every part, or after kStopLimitMs.
  virtual bool stopped() const { return true; }
  // Another instance takes over, and this part is about to be destroyed. The outcome of the calls under way
  // is unknown, so they get no answer, as in a crash.
  virtual void abandon() {}
};

inline constexpr int64_t kStopLimitMs = 10'000;

}  // namespace tenace
