#pragma once

#include "replica/peers.h"

namespace tenace::group {

// What every part of a group's member works with.
struct Member {
  const ReplicaOptions& options;
  const Clock& clock;
  Random& random;
  Logger& logger;
  MemberStore& store;
  Peers& peers;

  int64_t now_ms() const { return clock.steady_ms(); }
  // That many election time-outs from now.
  int64_t after_timeouts(int count) const { return now_ms() + count * options.election_timeout_ms; }
};

}  // namespace tenace::group
