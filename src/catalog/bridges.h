#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"

// How a bridge shows in the definitions. Each direction has a name, BRIDGE.name.OUT or BRIDGE.name.IN. A
// queue of that name at both ends holds its last batch, and a namelist at Tenace's end says what it carries.
namespace tenace {

inline constexpr std::string_view kBridgePrefix = "BRIDGE.";
// An administrator who connects under this name has only the rights of a channel with no MCAUSER.
inline constexpr std::string_view kBridgeApplication = "tenace bridge";

struct BridgedQueue {
  std::string source;
  std::string target;  // A transmission queue with its own name here is served as a channel would.
};

struct BridgeLane {
  std::string name;
  std::string from, to;  // Queue managers.
  std::vector<BridgedQueue> queues;

  bool outbound() const { return name.ends_with(".OUT"); }
  // Those of its namelist.
  std::vector<std::string> names() const;
};

bool is_bridge_name(std::string_view name);
std::vector<BridgeLane> bridge_lanes(const Catalog& catalog);

}  // namespace tenace
