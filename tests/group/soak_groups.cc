// The long run of the group simulation: `soak_groups FAILOVERS [SEED]`. `soak_groups 0 SEED` traces one seed.

#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "base/random.h"
#include "base/text.h"
#include "group/campaign.h"

int main(int count, char** words) {
  using namespace tenace;
  constexpr int kRounds = 60;
  constexpr uint64_t kMostViolations = 10;
  const auto wanted = count == 2 || count == 3 ? parse_integer(words[1]) : std::nullopt;
  const auto first =
      count == 3 ? parse_integer(words[2]) : static_cast<int64_t>(system_random().below(1'000'000'000));
  if (!wanted || *wanted < 0 || !first) {
    fmt::print(stderr, "usage: soak_groups FAILOVERS [SEED]\n");
    return 2;
  }
  fmt::print("failovers {}, from seed {}\n", *wanted, *first);
  group_sim::Tally tally;
  uint64_t violations = 0;
  auto seed = static_cast<uint64_t>(*first);
  do {
    // An assertion ends the program, and the seed must be known then.
    fmt::print(stderr, "seed {}\r", seed);
    const std::string violation =
        group_sim::run_group(seed, kRounds, tally, group_sim::Bug::kNone, *wanted == 0);
    if (!violation.empty()) {
      fmt::print("VIOLATION with seed {}: {}\n", seed, violation);
      std::fflush(stdout);
      ++violations;
    }
    ++seed;
    ++tally["seeds"];
  } while (std::cmp_less(tally["failovers"], *wanted) && violations < kMostViolations);
  for (const auto& [what, times] : tally) fmt::print("{:>12}  {}\n", times, what);
  if (violations == 0) fmt::print("No violation.\n");
  return violations == 0 ? 0 : 1;
}
