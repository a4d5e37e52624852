#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

// The simulation of the whole MQI and administration. run.h says how its parts fit together.
namespace tenace::sim::mqi {

enum class Feature : uint8_t {
  kWaits,
  kBrowsing,
  kLocks,
  kMarks,
  kMatching,
  kTruncation,
  kReadAhead,
  kHeldGets,
  kWatchers,  // Gets with no credit, as a listener makes.
  kSelectors,
  kProperties,
  kPriorities,
  kGroups,
  kSegments,
  kReports,
  kHeldReports,  // At first neither the reply queue nor the dead-letter queue takes much.
  kExpiry,
  kExpiryCaps,
  kTriggers,
  kTopics,
  kDurableSubscriptions,
  kRetained,
  kLevels,
  kStreams,
  kLimits,
  kInhibits,
  kPurges,
  kSubscriptionCommands,
  kChannels,
  kOwnTransmissionHeaders,
  kBranches,
  kHeuristics,  // An operator ends branches.
  kDelays,
  kDoor,
  kHangUps,
  kKills,
  kPowerCuts,
  kFullDisks,
  kLinkCuts,
  kDepth,  // Thousands of messages on one queue.
};
inline constexpr size_t kFeatureCount = static_cast<size_t>(Feature::kDepth) + 1;
using Features = std::bitset<kFeatureCount>;

// Such as "waits,locks".
std::string describe(Features features);
Result<Features> parse_features(std::string_view names);

// What one seed does. Few features at a time meet often, and many at a time meet in rare ways.
struct Plan {
  explicit Plan(uint64_t seed, Features without = {});

  bool has(Feature feature) const { return features[static_cast<size_t>(feature)]; }
  int nodes() const { return has(Feature::kChannels) ? 2 : 1; }

  uint64_t seed;
  Features features;
  int moves;
  int applications;
  int rest_percent;  // How often everything comes to rest after a move.
  int persistent_percent;
  int syncpoint_percent;
};

}  // namespace tenace::sim::mqi
