// The long runs of the simulation. scripts/soak builds and runs it.

#include <cstdio>
#include <string_view>

#include <fmt/core.h>

#include "base/text.h"
#include "sim/campaigns.h"

namespace tenace::sim {
namespace {

constexpr int kEndingsPerLife = 100;
constexpr int kCorruptionsPerStore = 50;

// Each campaign takes one seed after another until it has done `count` of its thing.
Status run_campaign(std::string_view name, uint64_t count, uint64_t seed, Tally& tally) {
  if (name == "power-cuts") {
    for (; tally["power cuts"] < count; ++seed) TENACE_TRY(live_and_crash(seed, kEndingsPerLife, tally));
  } else if (name == "corruptions") {
    for (uint64_t done = 0; done < count; done += kCorruptionsPerStore) {
      TENACE_TRY(corrupt(seed++, kCorruptionsPerStore, tally));
    }
  } else if (name == "sweeps") {
    for (uint64_t round = 0; round < count; ++round, ++seed) {
      for (const Scenario& scenario : scenarios()) {
        for (const Ending ending :
             {Ending::kPowerCut, Ending::kKillThenPowerCut, Ending::kErrorThenPowerCut}) {
          TENACE_TRY(sweep(scenario, ending, seed, tally));
        }
      }
    }
  } else {
    return Error{.text = "there is no such campaign"};
  }
  return {};
}

}  // namespace
}  // namespace tenace::sim

int main(int count, char** words) {
  using namespace tenace;
  const auto amount = count == 3 || count == 4 ? parse_integer(words[2]) : std::nullopt;
  const auto seed =
      count == 4 ? parse_integer(words[3]) : static_cast<int64_t>(system_random().below(1'000'000'000));
  if (!amount || *amount < 0 || !seed) {
    fmt::print(stderr, "usage: soak power-cuts|corruptions|sweeps COUNT [SEED]\n");
    return 2;
  }
  fmt::print("{} {}, from seed {}\n", words[1], *amount, *seed);
  std::fflush(stdout);
  sim::Tally tally;
  const Status status =
      sim::run_campaign(words[1], static_cast<uint64_t>(*amount), static_cast<uint64_t>(*seed), tally);
  for (const auto& [what, times] : tally) fmt::print("{:>12}  {}\n", times, what);
  fmt::print("{}\n", status.ok() ? "No violation." : "VIOLATION: " + status.error().text);
  return status.ok() ? 0 : 1;
}
