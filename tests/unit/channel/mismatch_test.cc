// Ends that no longer agree on what has been sent.
#include <gtest/gtest.h>

#include "pair.h"

namespace tenace::mca {
namespace {

class Mismatch : public testing::Test, protected Pair {
 protected:
  void SetUp() override {
    send(numbered(2));
    ASSERT_TRUE(a.start(kChannel).ok() && settles());
    old_sender = a.copy_disk();
    old_receiver = b.copy_disk();
    send(numbered(2, 3));
    ASSERT_TRUE(settles());
    ASSERT_EQ(arrived(), numbered(4));
  }

  void expect_stop_with_numbers(int sender_next, int receiver_next) {
    ASSERT_TRUE(reaches(MQCHS_STOPPED));
    simulation.run_for(1000);
    for (const SimulatedManager* end : {&a, &b}) {
      EXPECT_TRUE(end->logged("AMQ9526E"));
      EXPECT_TRUE(end->logged("A has " + std::to_string(sender_next) + " as its next"));
      EXPECT_TRUE(end->logged("B expects " + std::to_string(receiver_next) + " "));
      EXPECT_TRUE(end->logged("RESET CHANNEL('A.TO.B')"));
    }
  }

  void put_a_batch_in_doubt() {
    send({"doubtful"});
    simulation.run_until([&] { return a.status(kChannel).in_doubt; });
    simulation.network().cut(true, true);
  }

  std::unique_ptr<SimulatedDisk> old_sender;
  std::unique_ptr<SimulatedDisk> old_receiver;
};

TEST_F(Mismatch, ARebuiltReceiverStopsTheChannelUntilTheSenderIsReset) {
  b.rebuild();
  send({"5"});
  expect_stop_with_numbers(5, 1);
  EXPECT_EQ(a.depth("B"), 1U);
  EXPECT_EQ(b.depth("IN"), 0U);
  ASSERT_TRUE(a.reset(kChannel).ok() && a.start(kChannel).ok() && settles());
  EXPECT_EQ(b.status(kChannel).last_sequence, 1);
  EXPECT_EQ(arrived(), numbered(1, 5));
}

TEST_F(Mismatch, AResetOfTheReceiverToTheSendersNumberMendsItToo) {
  b.rebuild();
  ASSERT_TRUE(reaches(MQCHS_STOPPED));
  send({"5"});
  ASSERT_TRUE(b.reset(kChannel, 5).ok() && a.start(kChannel).ok() && settles());
  EXPECT_EQ(b.status(kChannel).last_sequence, 5);
  EXPECT_EQ(arrived(), numbered(1, 5));
}

TEST_F(Mismatch, ARebuiltSenderIsNoticed) {
  a.rebuild();
  ASSERT_TRUE(a.start(kChannel).ok());
  expect_stop_with_numbers(1, 5);
}

TEST_F(Mismatch, ARestoredSenderIsNoticed) {
  a.restore(*old_sender);
  expect_stop_with_numbers(3, 5);
}

TEST_F(Mismatch, ARestoredReceiverIsNoticed) {
  b.restore(*old_receiver);
  expect_stop_with_numbers(5, 3);
}

TEST_F(Mismatch, EqualNumbersDoNotHideARestoredReceiver) {
  ASSERT_TRUE(a.stop(kChannel).ok() && a.reset(kChannel, 3).ok() && a.start(kChannel).ok());
  ASSERT_TRUE(reaches(MQCHS_RUNNING));
  b.restore(*old_receiver);
  expect_stop_with_numbers(3, 3);
}

TEST_F(Mismatch, DoubtThatThePartnerCannotSettleWaitsForResolve) {
  for (const bool commit : {false, true}) {
    put_a_batch_in_doubt();
    b.rebuild();
    ASSERT_TRUE(a.reset(kChannel).ok() && reaches(MQCHS_STOPPED));
    EXPECT_TRUE(a.logged("RESOLVE CHANNEL('A.TO.B')"));
    simulation.run_for(1000);
    a.crash(true);
    EXPECT_TRUE(a.status(kChannel).in_doubt);
    ASSERT_TRUE(a.resolve(kChannel, commit).ok() && a.start(kChannel).ok() && reaches(MQCHS_RUNNING) &&
                settles());
    EXPECT_EQ(arrived().size(), commit ? 0U : 1U);
  }
}

TEST_F(Mismatch, ASenderInDoubtTalksToNoOtherQueueManager) {
  SimulatedManager& c = simulation.add("C");
  c.define(ObjectType::kChannel, MQCHT_RECEIVER, kChannel);
  alter_sender({{MQCACH_CONNECTION_NAME, "C"}});
  put_a_batch_in_doubt();
  simulation.run_for(3000);
  EXPECT_TRUE(a.logged("AMQ9507E"));
  alter_sender({{MQCACH_CONNECTION_NAME, "C,B"}});
  ASSERT_TRUE(settles());
  EXPECT_EQ(arrived(), std::vector<std::string>{"doubtful"});
}

}  // namespace
}  // namespace tenace::mca
