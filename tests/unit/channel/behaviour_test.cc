#include <gtest/gtest.h>

#include "message/transmission.h"
#include "pair.h"

namespace tenace::mca {
namespace {

constexpr const char* kAToB = Pair::kChannel;

TEST(Channel, CommitsInBatchesOfTheLowerBatchSizeWithOneSyncAtEachEnd) {
  Pair pair;
  pair.alter_sender({{MQIACH_BATCH_SIZE, 50}});
  pair.alter_receiver({{MQIACH_BATCH_SIZE, 4}});
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.reaches(MQCHS_RUNNING));
  const uint64_t syncs_before = pair.a.log_syncs() + pair.b.log_syncs();
  pair.send(numbered(40));
  ASSERT_TRUE(pair.settles());
  EXPECT_EQ(pair.a.status(kAToB).batches, 10U);
  EXPECT_EQ(pair.b.status(kAToB).last_sequence, 40);
  EXPECT_EQ(pair.b.status(kAToB).last_luwid, pair.a.status(kAToB).last_luwid);
  // Beside those: the put, the settling of the last batch, and an idle marker at each end.
  EXPECT_LE(pair.a.log_syncs() + pair.b.log_syncs() - syncs_before, 2U * 10 + 4);
  EXPECT_EQ(pair.arrived(), numbered(40));
}

TEST(Channel, BatchLimitEndsABatchEarly) {
  Pair pair;
  pair.alter_sender({{MQIACH_BATCH_SIZE, 50}, {MQIACH_BATCH_DATA_LIMIT, 2}});
  pair.send(std::vector<std::string>(6, std::string(700, 'x')));
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.settles());
  EXPECT_EQ(pair.a.status(kAToB).batches, 3U);
}

TEST(Channel, BatchIntervalHoldsABatchOpen) {
  Pair pair;
  pair.alter_sender({{MQIACH_BATCH_INTERVAL, 10'000}});
  ASSERT_TRUE(pair.a.start(kAToB).ok());
  pair.send({"1"});
  pair.simulation.run_for(5000);
  EXPECT_EQ(pair.b.status(kAToB).last_sequence, 0);
  pair.send({"2"});
  ASSERT_TRUE(pair.settles());
  EXPECT_EQ(pair.a.status(kAToB).batches, 1U);
}

TEST(Channel, FastMessagesOvertakeAndCostNoSync) {
  Pair pair;
  pair.alter_sender({{MQIACH_BATCH_INTERVAL, 10'000}});
  ASSERT_TRUE(pair.a.start(kAToB).ok());
  pair.send({"persistent"});
  pair.send({"fast"}, MQPER_NOT_PERSISTENT);
  pair.simulation.run_for(1000);
  EXPECT_EQ(pair.arrived(), std::vector<std::string>{"fast"});
  pair.simulation.run_for(20'000);
  const uint64_t syncs = pair.a.log_syncs() + pair.b.log_syncs();
  pair.send(numbered(9), MQPER_NOT_PERSISTENT);
  ASSERT_TRUE(pair.settles());
  EXPECT_EQ(pair.b.depth("IN"), 10U);
  EXPECT_EQ(pair.a.log_syncs() + pair.b.log_syncs(), syncs);
}

TEST(Channel, NormalSpeedAtEitherEndKeepsOrderAndLosesNothingToABrokenLink) {
  Pair pair;
  pair.alter_receiver({{MQIACH_NPM_SPEED, MQNPMS_NORMAL}});
  pair.send({"1"});
  pair.send({"2", "3", "4"}, MQPER_NOT_PERSISTENT);
  ASSERT_TRUE(pair.a.start(kAToB).ok());
  pair.simulation.run_until([&] { return pair.a.status(kAToB).in_doubt; });
  EXPECT_EQ(pair.a.status(kAToB).non_persistent_speed, MQNPMS_NORMAL);
  pair.simulation.network().cut(true, true);
  ASSERT_TRUE(pair.settles());
  EXPECT_EQ(pair.arrived(), numbered(4));
}

TEST(Channel, TheStoredMessageOverridesAHeaderThatAnApplicationBuilt) {
  Pair pair;
  pair.b.alter(ObjectType::kQueue, "IN", {{MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT}});
  for (const int32_t outer : {MQPER_PERSISTENT, MQPER_NOT_PERSISTENT}) {
    for (const int32_t inner : {MQPER_PERSISTENT, MQPER_NOT_PERSISTENT, MQPER_PERSISTENCE_AS_Q_DEF}) {
      MQMD md = Pair::descriptor(outer);
      set_field(md.Format, MQFMT_XMIT_Q_HEADER);
      md.Expiry = 1000;
      pair.a.put(
          {.name = "B"},
          {encode_transmission({"IN", "B", Pair::descriptor(inner), SharedBytes(std::to_string(outer))})},
          md);
    }
  }
  pair.simulation.run_for(30'000);
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.settles());
  const std::vector<Message> messages = pair.b.drain("IN");
  ASSERT_EQ(messages.size(), 6U);
  for (const Message& message : messages) {
    EXPECT_EQ(std::to_string(message.md().Persistence), message.body().view());
    EXPECT_EQ(describe_source(message.persistence()), "received over channel A.TO.B");
    EXPECT_NEAR(message.md().Expiry, 700, 20);
  }
}

TEST(Channel, GoesInactiveAfterTheDisconnectIntervalAndIsTriggeredAgain) {
  Pair pair;
  pair.alter_sender({{MQIACH_DISC_INTERVAL, 20}});
  pair.a.alter(ObjectType::kQueue, "B",
               {{MQIA_TRIGGER_CONTROL, MQTC_ON},
                {MQCA_INITIATION_Q_NAME, "SYSTEM.CHANNEL.INITQ"},
                {MQCA_TRIGGER_DATA, kAToB}});
  for (const std::string& body : numbered(2)) {
    pair.send({body});
    ASSERT_TRUE(pair.reaches(MQCHS_RUNNING));
    pair.simulation.run_for(15'000);
    EXPECT_EQ(pair.b.status(kAToB).status, MQCHS_RUNNING);
    pair.simulation.run_for(10'000);
    EXPECT_EQ(pair.a.status(kAToB).status, MQCHS_INACTIVE);
    EXPECT_EQ(pair.b.status(kAToB).status, MQCHS_INACTIVE);
  }
  EXPECT_FALSE(pair.a.logged("abnormally") || pair.b.logged("abnormally"));
  EXPECT_EQ(pair.arrived(), numbered(2));
}

TEST(Channel, AStopOutlastsARestartAndLocksTheTransmissionQueue) {
  Pair pair;
  const auto queue = [&](Selector selector) {
    return pair.a.engine().catalog().find(ObjectType::kQueue, "B")->number(selector);
  };
  pair.a.alter(ObjectType::kQueue, "B", {{MQIA_TRIGGER_CONTROL, MQTC_ON}});
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.reaches(MQCHS_RUNNING));
  EXPECT_EQ(pair.a.start(kAToB).reason(), MQRCCF_CHANNEL_IN_USE);
  ASSERT_TRUE(pair.a.stop(kAToB).ok());
  EXPECT_EQ(pair.a.stop(kAToB).reason(), MQRCCF_CHANNEL_NOT_ACTIVE);
  pair.send({"1"});
  pair.a.crash(true);
  pair.simulation.run_for(5000);
  EXPECT_EQ(pair.a.status(kAToB).status, MQCHS_STOPPED);
  EXPECT_EQ(queue(MQIA_INHIBIT_GET), MQQA_GET_INHIBITED);
  EXPECT_EQ(queue(MQIA_TRIGGER_CONTROL), MQTC_OFF);
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.settles());
  EXPECT_EQ(queue(MQIA_TRIGGER_CONTROL), MQTC_ON);
  EXPECT_EQ(pair.arrived(), numbered(1));
}

TEST(Channel, AStoppedReceiverMakesItsSenderRetry) {
  Pair pair;
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.reaches(MQCHS_RUNNING));
  ASSERT_TRUE(pair.b.stop(kAToB).ok());
  pair.send({"1"});
  pair.simulation.run_for(3000);
  EXPECT_TRUE(pair.reaches(MQCHS_RETRYING));
  EXPECT_TRUE(pair.a.logged("it is stopped on B"));
  ASSERT_TRUE(pair.b.start(kAToB).ok() && pair.settles());
  EXPECT_EQ(pair.arrived(), numbered(1));
}

TEST(Channel, RetriesShortThenLongThenStops) {
  Pair pair;
  pair.alter_sender({{MQCACH_CONNECTION_NAME, "NOWHERE"},
                     {MQIACH_SHORT_RETRY, 2},
                     {MQIACH_LONG_RETRY, 2},
                     {MQIACH_LONG_TIMER, 10}});
  const int64_t start_ms = pair.simulation.clock().steady_ms();
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.reaches(MQCHS_RETRYING) && pair.reaches(MQCHS_STOPPED));
  EXPECT_EQ(pair.simulation.clock().steady_ms() - start_ms, 22'000);
  EXPECT_TRUE(pair.a.logged("AMQ9202E"));
}

TEST(Channel, OneThatWasRunningComesBackLongBeforeItsShortTimer) {
  Pair pair;
  pair.alter_sender({{MQIACH_SHORT_TIMER, 60}});
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.reaches(MQCHS_RUNNING) && pair.b.stop(kAToB).ok());
  pair.simulation.run_for(2000);
  ASSERT_TRUE(pair.b.start(kAToB).ok());
  pair.simulation.run_for(2000);
  EXPECT_EQ(pair.a.status(kAToB).status, MQCHS_RUNNING);
  EXPECT_EQ(pair.a.status(kAToB).short_retries_left, 10);
}

TEST(Channel, WaitsForRoomOnAFullDiskAndSetsNothingAside) {
  Pair pair;
  pair.alter_sender({{MQIACH_SHORT_RETRY, 1000}});
  pair.b.define(ObjectType::kQueue, MQQT_LOCAL, "DLQ");
  pair.b.alter(ObjectType::kQueueManager, "B", {{MQCA_DEAD_LETTER_Q_NAME, "DLQ"}});
  pair.b.disk().set_capacity(pair.b.disk().used_bytes());
  const std::vector<std::string> bodies(40, std::string(30'000, 'x'));
  pair.send(bodies);
  ASSERT_TRUE(pair.a.start(kAToB).ok());
  pair.simulation.run_for(10'000);
  EXPECT_TRUE(pair.a.logged("2056"));
  pair.b.disk().set_capacity(UINT64_MAX);
  ASSERT_TRUE(pair.settles());
  EXPECT_EQ(pair.b.depth("IN"), bodies.size());
  EXPECT_EQ(pair.b.depth("DLQ"), 0U);
}

TEST(Channel, TriesEachAddressOfItsConnectionName) {
  Pair pair;
  pair.simulation.add("C");
  pair.alter_sender({{MQCACH_CONNECTION_NAME, "NOWHERE(1),C,B(1414)"}});
  pair.send({"1"});
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.settles());
  EXPECT_EQ(pair.arrived(), numbered(1));
}

TEST(Channel, PingChecksTheDefinitionsAtBothEnds) {
  Pair pair;
  EXPECT_TRUE(pair.a.ping(kAToB).ok());
  pair.alter_receiver({{MQIACH_SEQUENCE_NUMBER_WRAP, 500}});
  EXPECT_EQ(pair.a.ping(kAToB).reason(), MQRCCF_SEQ_NUMBER_WRAP_ERROR);
  EXPECT_TRUE(pair.b.logged("SEQWRAP is 999999999 on A and 500 on B"));
  pair.b.define(ObjectType::kChannel, MQCHT_SVRCONN, kAToB);
  EXPECT_EQ(pair.a.ping(kAToB).reason(), MQRCCF_WRONG_CHANNEL_TYPE);
  pair.alter_sender({{MQCACH_CONNECTION_NAME, "NOWHERE"}});
  EXPECT_EQ(pair.a.ping(kAToB).reason(), MQRCCF_HOST_NOT_AVAILABLE);
}

TEST(Channel, HeartbeatsKeepAQuietChannelUpAndFindADeadOne) {
  Pair pair;
  ASSERT_TRUE(pair.a.start(kAToB).ok());
  pair.simulation.run_for(60'000);
  EXPECT_FALSE(pair.a.logged("abnormally") || pair.b.logged("abnormally"));
  pair.simulation.network().cut(false, false);
  pair.simulation.run_for(6000);
  EXPECT_TRUE(pair.a.logged("AMQ9259E"));
  EXPECT_EQ(pair.a.status(kAToB).status, MQCHS_RUNNING);
}

TEST(Channel, AReceiverReplacesItsHalfDeadInstance) {
  Pair pair;
  pair.alter_both({{MQIACH_HB_INTERVAL, 0}});
  pair.send(numbered(5));
  ASSERT_TRUE(pair.a.start(kAToB).ok());
  pair.simulation.run_until([&] { return pair.b.depth("IN") > 0; });
  pair.simulation.network().cut(true, false);
  ASSERT_TRUE(pair.settles());
  EXPECT_TRUE(pair.b.logged("TEN6002I"));
  EXPECT_EQ(pair.arrived(), numbered(5));
}

TEST(Channel, OneReceiverKeepsASequenceForEachPartner) {
  Pair pair;
  SimulatedManager& c = pair.simulation.add("C");
  c.define(ObjectType::kQueue, MQQT_LOCAL, "B", {{MQIA_USAGE, MQUS_TRANSMISSION}});
  c.define(ObjectType::kChannel, MQCHT_SENDER, kAToB,
           {{MQCACH_XMIT_Q_NAME, "B"}, {MQCACH_CONNECTION_NAME, "B"}});
  pair.send(numbered(4));
  c.put({.name = "IN", .queue_manager = "B"}, numbered(2), Pair::descriptor(MQPER_PERSISTENT));
  ASSERT_TRUE(pair.a.start(kAToB).ok() && c.start(kAToB).ok());
  pair.simulation.run_for(1000);
  EXPECT_EQ(c.status(kAToB).last_sequence, 2);
  EXPECT_EQ(pair.a.status(kAToB).last_sequence, 4);
  EXPECT_EQ(pair.b.depth("IN"), 6U);
}

class Requester : public testing::TestWithParam<int32_t> {};

TEST_P(Requester, StartsItsPartnerAndComesBackAfterARestartOfEitherEnd) {
  Pair pair(1, GetParam(), MQCHT_REQUESTER);
  pair.alter_receiver({{MQCACH_CONNECTION_NAME, "A"}});
  ASSERT_TRUE(pair.b.start(kAToB).ok());
  int number = 0;
  for (SimulatedManager* victim : {&pair.a, &pair.b, &pair.a}) {
    pair.send(numbered(1, ++number));
    ASSERT_TRUE(pair.settles());
    victim->crash(true);
  }
  EXPECT_EQ(pair.arrived(), numbered(3));
}

INSTANTIATE_TEST_SUITE_P(ServerOrSender, Requester, testing::Values(MQCHT_SERVER, MQCHT_SENDER));

TEST(Channel, AServerWithAConnectionNameCallsLikeASender) {
  Pair pair(1, MQCHT_SERVER);
  pair.alter_sender({{MQCACH_CONNECTION_NAME, "B"}});
  pair.send({"1"});
  ASSERT_TRUE(pair.a.start(kAToB).ok() && pair.settles());
  EXPECT_EQ(pair.arrived(), numbered(1));
}

}  // namespace
}  // namespace tenace::mca
