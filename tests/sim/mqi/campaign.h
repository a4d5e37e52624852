#pragma once

#include <map>
#include <string>

#include "sim/mqi/run.h"

namespace tenace::sim::mqi {

struct Campaign {
  uint64_t first_seed = 1;
  uint64_t seeds = 0;
  Features without;
  HostingFactory host = host_alone;
  uint64_t most_failures = UINT64_MAX;  // It ends once so many seeds have failed.
};

struct Finding {
  uint64_t seeds = 0;
  // The seed that failed in the fewest turns, and so has the shortest trace.
  uint64_t seed = 0;
  uint64_t turns = UINT64_MAX;
  std::string details;
};

struct Findings {
  std::map<std::string, Finding> by_rule;
  std::map<std::string, uint64_t> tallies;

  // A line for each rule that was broken.
  std::string describe() const;
};

// Runs the seeds in a child process. An abort, a crash, a turn that never ends and runaway memory are then
// findings like any other, and the campaign goes on with the next seed.
Findings run_campaign(const Campaign& campaign);

}  // namespace tenace::sim::mqi
