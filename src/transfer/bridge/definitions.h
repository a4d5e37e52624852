#pragma once

#include <string>
#include <vector>

#include "catalog/bridges.h"
#include "mqi/connection/target.h"

// The MQSC that a bridge needs at each end.
namespace tenace::bridge {

// A script for the foreign queue manager. It replaces no queue.
std::string foreign_mqsc(const std::vector<BridgeLane>& lanes, const ConnectTarget& foreign);

// Commands for Tenace's end, of which a DEFINE may find its object there already. Only a bridge that stands
// is a route, and so has namelists.
std::vector<std::string> own_mqsc(const std::vector<BridgeLane>& lanes, bool stands);

}  // namespace tenace::bridge
