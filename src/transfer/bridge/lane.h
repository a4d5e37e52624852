#pragma once

#include <functional>
#include <string>

#include "catalog/bridges.h"
#include "transfer/mqi_connection.h"

// One direction of a bridge, with a connection to each end.
//
// A batch is a unit of work at each end, and each also replaces that end's record. The receiving end commits
// first, and its record lists the batch. So after any failure the records tell what happened:
//
//   the same sequence          the batch is on the source queue only, or on its targets only
//   the receiver is one ahead  it is on both: take the listed messages off the source queue
//   anything else              an end was restored or cleared: stop, and say so
namespace tenace::bridge {

enum class LaneMode : uint8_t {
  kServe,  // Until it is told to stop.
  kDrain,  // Until the source queues are empty.
  kCopy,   // The same, but the messages stay. For one queue.
};

struct LaneSettings {
  BridgeLane route;
  MqiAddress from, to;
  LaneMode mode = LaneMode::kServe;
  bool copy_again = false;
  int64_t batch_size = 50;
  int64_t full_queue_retries = 10;
};

// How a lane meets the program around it. Both are called on the lane's thread.
struct LaneHost {
  std::function<void(const std::string&)> log;
  // Waits that long. False, at once, when the bridge is to stop.
  std::function<bool(int64_t milliseconds)> pause;
};

// Connects again after a failure. It gives up only when it drains or copies, and then only if an end has
// never been reached, or the failure is no outage. `carried` counts the messages.
Status run_lane(const LaneSettings& settings, const LaneHost& host, uint64_t& carried);

// For a lane that may have been killed between its two commits, and that is not about to run: finishes that
// batch. It does nothing if the lane runs now, or joins other ends than these. The route needs no queues.
Status settle_idle_lane(const LaneSettings& settings, const LaneHost& host);

}  // namespace tenace::bridge
