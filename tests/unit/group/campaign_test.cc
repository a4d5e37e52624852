#include "group/campaign.h"

#include <gtest/gtest.h>

namespace tenace::group_sim {
namespace {

constexpr int kRounds = 30;

// The first rule that the bug breaks.
std::string catch_bug(Bug bug) {
  Tally tally;
  std::string violation;
  for (uint64_t seed = 1; seed <= 40 && violation.empty(); ++seed)
    violation = run_group(seed, kRounds, tally, bug);
  return violation.substr(0, violation.find('\n'));
}

TEST(GroupSimulation, RandomWorkSurvivesEveryKindOfFault) {
  Tally tally;
  for (uint64_t seed = 1; seed <= 12; ++seed)
    ASSERT_EQ(run_group(seed, kRounds, tally), "") << "seed " << seed;
  EXPECT_GT(tally["failovers"], 100U);
  for (const char* event :
       {"groups of 3", "groups of 5", "groups that grew from one store", "partitions", "one-way partitions",
        "storms", "pauses", "clock jumps", "kills", "power cuts on all members", "stores damaged",
        "disks lost", "slow disks", "full disks", "hand-overs"}) {
    EXPECT_GT(tally[event], 0U) << event;
  }
}

TEST(PlantedBugInAGroup, AcknowledgingBeforeTheQuorumIsCaught) {
  const std::string violation = catch_bug(Bug::kAcknowledgingBeforeTheQuorum);
  EXPECT_TRUE(violation.starts_with("an acknowledged transaction is lost")) << violation;
}

TEST(PlantedBugInAGroup, ApplyingAnUncommittedEntryIsCaught) {
  const std::string violation = catch_bug(Bug::kApplyingUncommittedEntries);
  EXPECT_NE(violation.find("contradict what is committed"), std::string::npos) << violation;
}

TEST(PlantedBugInAGroup, ForgettingAVoteIsCaught) {
  const std::string violation = catch_bug(Bug::kForgettingVotes);
  EXPECT_NE(violation.find("voted twice"), std::string::npos) << violation;
}

}  // namespace
}  // namespace tenace::group_sim
