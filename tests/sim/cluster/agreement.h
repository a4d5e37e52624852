#pragma once

#include <string>

#include "sim/cluster/world.h"

namespace tenace::sim::cluster {

// How the members' directories differ from their owners' definitions; empty if they do not. A full repository
// must have everything. Another member must have nothing stale, and all of each name that it has an answer
// for.
std::string disagreement(World& world);

}  // namespace tenace::sim::cluster
