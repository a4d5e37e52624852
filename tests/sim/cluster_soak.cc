// The long run of the cluster simulation. scripts/soak builds and runs it. With a COUNT of 1 it prints the
// logs.

#include <cstdio>

#include <fmt/core.h>

#include "base/random.h"
#include "base/text.h"
#include "sim/cluster/run.h"

int main(int count, char** words) {
  using namespace tenace;
  constexpr size_t kMostMembers = 50;
  const int64_t seeds = count == 2 || count == 3 ? parse_integer(words[1]).value_or(0) : 0;
  const int64_t first = count == 3 ? parse_integer(words[2]).value_or(-1)
                                   : static_cast<int64_t>(system_random().below(1'000'000'000));
  if (seeds <= 0 || first < 0) {
    fmt::print(stderr, "usage: cluster_soak COUNT [SEED]\n");
    return 2;
  }
  sim::cluster::Tallies tallies;
  bool failed = false;
  for (int64_t seed = first; seed < first + seeds; ++seed) {
    fmt::print(stderr, "seed {}\r", seed);  // An abort leaves it on the screen.
    const std::string fault = sim::cluster::run_seed(seed, kMostMembers, tallies, seeds == 1);
    if (!fault.empty()) fmt::print("VIOLATION in seed {}: {}\n", seed, fault);
    failed |= !fault.empty();
  }
  fmt::print("clusters {}, from seed {}\n", seeds, first);
  for (const auto& [what, times] : tallies) fmt::print("{:>12}  {}\n", times, what);
  return failed ? 1 : 0;
}
