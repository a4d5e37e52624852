#include <gtest/gtest.h>

#include "sim/mqi/campaign.h"

namespace tenace::sim::mqi {
namespace {

TEST(MqiInGroups, TheModelAgreesThroughEveryKindOfFault) {
  Findings findings =
      run_campaign({.seeds = 12, .without = *parse_features("depth"), .host = host_in_groups});
  EXPECT_EQ(findings.describe(), "");
  EXPECT_GT(findings.tallies["hosting: failovers"], 20U);
  for (const std::string event :
       {"groups of 3", "groups of 5", "groups that grew from one store", "partitions", "one-way partitions",
        "storms", "pauses", "clock jumps", "power cuts on all members", "stores damaged", "disks lost"}) {
    EXPECT_GT(findings.tallies["hosting: " + event], 0U) << event;
  }
}

}  // namespace
}  // namespace tenace::sim::mqi
