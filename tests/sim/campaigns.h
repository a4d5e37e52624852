#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/simulation.h"

// Each campaign stops at the first violation, and its error says how to repeat it.
namespace tenace::sim {

// How often each thing happened.
using Tally = std::map<std::string, uint64_t>;

// Random calls by all clients, with ticks, for so many steps or until the queue manager is down.
void run_workload(Simulation& simulation, int steps);

struct Scenario {
  std::string name;
  std::function<void(Simulation&)> prepare;  // From a running queue manager to one that is down.
  std::function<void(Simulation&)> act;      // Starts it and does what is to be swept.
  std::function<bool(Simulation&)> happened;
};
// "commit", "checkpoint", "reclaim", "recovery" and "stop".
const std::vector<Scenario>& scenarios();

enum class Ending : uint8_t {
  kPowerCut,
  kKillThenPowerCut,   // The first recovery reads bytes that were never synced.
  kErrorThenPowerCut,  // One call fails, and the process starts again on the same cache.
};

// Runs the scenario once for each of its I/O calls, and ends it at that call.
Status sweep(const Scenario& scenario, Ending ending, uint64_t seed, Tally& tally, Bug bug = Bug::kNone);

// One queue manager's life of random work, ended `endings` times in every way, some of them on a full disk
// and some during recovery. Tallies "power cuts" and the rest.
Status live_and_crash(uint64_t seed, int endings, Tally& tally, Bug bug = Bug::kNone);

// Builds a store from the seed, then changes one live byte in each of `count` copies of it. Tallies
// "WHAT WAS HIT: OUTCOME".
Status corrupt(uint64_t seed, int count, Tally& tally, Bug bug = Bug::kNone);

}  // namespace tenace::sim
