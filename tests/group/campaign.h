#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace tenace::group_sim {

using Tally = std::map<std::string, uint64_t, std::less<>>;

enum class Bug : uint8_t {
  kNone,
  kAcknowledgingBeforeTheQuorum,
  kApplyingUncommittedEntries,
  kForgettingVotes
};

// One queue manager's life. Its group forms, works through `rounds` of faults, and must then serve again and
// agree, with every member's store holding all that was acknowledged. It may begin alone, and on the way one
// survivor may seed a new group, of either size. Returns the rule that was broken, or nothing.
std::string run_group(uint64_t seed, int rounds, Tally& tally, Bug bug = Bug::kNone, bool tracing = false);

}  // namespace tenace::group_sim
