#pragma once

#include <cstdint>
#include <map>
#include <string>

// Clusters of whole queue managers through kills, power cuts, partitions, joins and removals.
namespace tenace::sim::cluster {

using Tallies = std::map<std::string, uint64_t>;

// The seed decides everything, the size too: from 2 to `most_members`. Returns the rule that was broken, or
// "".
std::string run_seed(uint64_t seed, size_t most_members, Tallies& tallies, bool prints_logs = false);

}  // namespace tenace::sim::cluster
