#include <gtest/gtest.h>

#include "sim/cluster/ledger.h"
#include "sim/cluster/run.h"

namespace tenace::sim::cluster {
namespace {

TEST(ClusterSimulation, EachPersistentMessageArrivesOnceAndTheRepositoriesAgree) {
  Tallies tallies;
  for (uint64_t seed = 1; seed <= 6; ++seed) EXPECT_EQ(run_seed(seed, 6, tallies), "") << seed;
  for (const char* what :
       {"kills and power cuts", "partitions", "joins", "removals", "reallocations checked"})
    EXPECT_GT(tallies[what], 0U) << what;
}

TEST(ClusterSimulation, TheLedgerObjectsToLossDoublingAndOvertaking) {
  const auto verdict_on = [](std::initializer_list<std::pair<const char*, const char*>> arrivals) {
    Ledger ledger;
    for (int i = 0; i < 2; ++i)
      ledger.add({.queue = "Q", .stream = 1, .persistent = true, .fate = Ledger::Letter::kPromised});
    for (const auto& [member, body] : arrivals)
      ledger.found(
          member, "Q",
          Message(default_descriptor(), {Persistence::kPersistent}, SharedBytes(std::string(body)), ""));
    return ledger.verdict({2});
  };
  EXPECT_EQ(verdict_on({{"M1", "0"}, {"M1", "1"}}), "");
  EXPECT_TRUE(verdict_on({{"M1", "0"}}).ends_with("was lost"));
  EXPECT_TRUE(verdict_on({{"M1", "0"}, {"M1", "1"}, {"M1", "1"}}).ends_with("arrived twice"));
  EXPECT_TRUE(verdict_on({{"M1", "1"}, {"M1", "0"}}).ends_with("overtaken"));
  EXPECT_TRUE(verdict_on({{"M0", "0"}, {"M1", "1"}}).ends_with("bound to"));
}

}  // namespace
}  // namespace tenace::sim::cluster
