#include <algorithm>

#include <gtest/gtest.h>

#include "sim/campaigns.h"

namespace tenace::sim {
namespace {

std::string verdict(const Status& status) { return status.ok() ? "" : status.error().text; }

const Scenario& scenario(std::string_view name) {
  return *std::ranges::find(scenarios(), name, &Scenario::name);
}

class PowerCutAtEachCall : public testing::TestWithParam<const char*> {};

TEST_P(PowerCutAtEachCall, LosesNothing) {
  Tally tally;
  EXPECT_EQ(verdict(sweep(scenario(GetParam()), Ending::kPowerCut, 1, tally)), "");
  EXPECT_GT(tally["power cuts"], 10U);
}

INSTANTIATE_TEST_SUITE_P(Of, PowerCutAtEachCall,
                         testing::Values("commit", "checkpoint", "reclaim", "recovery", "stop"),
                         [](const auto& info) { return info.param; });

TEST(Simulation, WhatARestartReadsFromTheCacheSurvivesALaterPowerCut) {
  Tally tally;
  EXPECT_EQ(verdict(sweep(scenario("commit"), Ending::kKillThenPowerCut, 1, tally)), "");
}

TEST(Simulation, AFailedCallAtEachPointLosesNothing) {
  Tally tally;
  EXPECT_EQ(verdict(sweep(scenario("checkpoint"), Ending::kErrorThenPowerCut, 1, tally)), "");
}

TEST(Simulation, RandomWorkSurvivesEveryKindOfEnding) {
  Tally tally;
  // Which seed tears a tail changes with any change to the store's jobs.
  for (uint64_t seed = 1; seed <= 20 && tally["torn tails discarded"] == 0; ++seed) {
    ASSERT_EQ(verdict(live_and_crash(seed, 25, tally)), "");
  }
  EXPECT_GT(tally["checkpoints"], 0U);
  EXPECT_GT(tally["torn tails discarded"], 0U);
}

TEST(Simulation, NoChangedByteGoesUnnoticed) {
  Tally tally;
  EXPECT_EQ(verdict(corrupt(1, 10, tally)), "");
  EXPECT_EQ(verdict(corrupt(2, 5, tally)), "");
  EXPECT_GE(tally.size(), 9U);
}

TEST(PlantedBug, AMissingSyncIsCaught) {
  Tally tally;
  // A power cut can keep what was not synced, so one seed may miss it.
  bool caught = false;
  for (uint64_t seed = 1; seed <= 8 && !caught; ++seed) {
    caught = !sweep(scenario("commit"), Ending::kPowerCut, seed, tally, Bug::kMissingSync).ok();
  }
  EXPECT_TRUE(caught);
  EXPECT_NE(verdict(live_and_crash(1, 25, tally, Bug::kMissingSync)), "");
}

TEST(PlantedBug, AMissingDirectorySyncIsCaught) {
  Tally tally;
  EXPECT_NE(verdict(live_and_crash(1, 25, tally, Bug::kMissingDirectorySync)), "");
}

TEST(PlantedBug, AnEarlyAcknowledgementIsCaught) {
  Tally tally;
  EXPECT_NE(verdict(live_and_crash(1, 25, tally, Bug::kEarlyAcknowledgement)), "");
}

TEST(PlantedBug, ASkippedChecksumIsCaught) {
  Tally tally;
  const std::string found = verdict(corrupt(2, 100, tally, Bug::kSkippedChecksum));
  EXPECT_NE(found.find("message before the checkpoint"), std::string::npos) << found;
}

}  // namespace
}  // namespace tenace::sim
