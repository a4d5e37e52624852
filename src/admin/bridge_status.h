#pragma once

#include <optional>
#include <vector>

#include "admin/command.h"
#include "catalog/bridges.h"

namespace tenace::admin {

inline constexpr char kBridgesVerb[] = "bridges";

// A bridge is a program like any other, so all of this is read from the queues that it uses.
struct BridgeStatus {
  BridgeLane lane;
  bool connected = false;           // To both ends.
  uint64_t batches = 0;             // Begun since the queue manager started.
  std::optional<uint64_t> waiting;  // Messages on the source queues, if those are here.
};

// Of the lanes whose queue the principal may display.
std::vector<BridgeStatus> bridge_statuses(const Engine& engine, const Principal& principal);

}  // namespace tenace::admin
