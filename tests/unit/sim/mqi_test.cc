#include <gtest/gtest.h>

#include "sim/mqi/campaign.h"

namespace tenace::sim::mqi {
namespace {

TEST(MqiSimulation, TheModelAgreesWithEveryAnswer) {
  const Findings findings = run_campaign({.seeds = 60, .without = *parse_features("depth")});
  EXPECT_EQ(findings.describe(), "");
  // A workload that has stopped making some kind of message would pass too.
  for (const char* what : {"seen: original", "seen: publication", "seen: stream copy", "seen: COD",
                           "seen: dead letter", "seen: delayed", "branches prepared", "kills and power cuts"})
    EXPECT_GT(findings.tallies.at(what), 0U) << what;
}

// In this seed a subscription moves to the other queue manager while a delayed publication waits for it.
TEST(MqiSimulation, APublicationMayArriveLateIfItsSubscriptionHasMovedAcrossAChannel) {
  EXPECT_EQ(run_campaign({.first_seed = 843071061, .seeds = 1}).describe(), "");
}

}  // namespace
}  // namespace tenace::sim::mqi
