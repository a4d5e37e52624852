#include <gtest/gtest.h>

#include "message/dead_letter.h"
#include "pair.h"

namespace tenace::mca {
namespace {

class Undelivered : public testing::Test, protected Pair {
 protected:
  static void give_dead_letter_queue(SimulatedManager& manager) {
    manager.define(ObjectType::kQueue, MQQT_LOCAL, "DLQ", {{MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT}});
    manager.alter(ObjectType::kQueueManager, manager.engine().catalog().name(),
                  {{MQCA_DEAD_LETTER_Q_NAME, "DLQ"}});
  }

  // Each as "reason queue persistence body".
  static std::vector<std::string> dead_letters(SimulatedManager& manager) {
    std::vector<std::string> lines;
    for (const Message& message : manager.drain("DLQ")) {
      const DeadLetter letter = unwrap_dead_letter(message.md(), message.body())->letter;
      lines.push_back(std::to_string(letter.reason) + " " + letter.queue + " " +
                      std::to_string(message.md().Persistence) + " " +
                      std::string(letter.body.view().substr(0, 8)));
    }
    return lines;
  }

  void send_asking(int32_t report, const std::string& reply_queue) {
    MQMD md = descriptor(MQPER_PERSISTENT);
    md.Report = report;
    set_field(md.ReplyToQ, reply_queue);
    set_field(md.ReplyToQMgr, "B");
    a.put({.name = "MISSING", .queue_manager = "B"}, {"order"}, md);
  }

  using Lines = std::vector<std::string>;
};

TEST_F(Undelivered, GoesToTheDeadLetterQueueWithItsPersistence) {
  give_dead_letter_queue(b);
  send({"fast"}, MQPER_NOT_PERSISTENT, "MISSING");
  send({"1"});
  send({"kept"}, MQPER_PERSISTENT, "MISSING");
  send({"2"});
  ASSERT_TRUE(a.start(kChannel).ok() && settles());
  EXPECT_EQ(dead_letters(b), (Lines{"2085 MISSING 0 fast", "2085 MISSING 1 kept"}));
  EXPECT_EQ(arrived(), numbered(2));
  EXPECT_TRUE(a.logged("AMQ9544W") && b.logged("AMQ9544W"));
  EXPECT_EQ(a.status(kChannel).status, MQCHS_RUNNING);
}

TEST_F(Undelivered, WithNowhereToGoStopsTheChannelAfterTheMessagesBeforeIt) {
  give_dead_letter_queue(b);
  alter_receiver({{MQIA_USE_DEAD_LETTER_Q, MQUSEDLQ_NO}});
  send({"1"});
  send({"stuck"}, MQPER_PERSISTENT, "LATER");
  send({"2"});
  ASSERT_TRUE(a.start(kChannel).ok() && reaches(MQCHS_STOPPED));
  EXPECT_EQ(a.depth("B"), 2U);
  EXPECT_FALSE(a.status(kChannel).in_doubt);
  EXPECT_TRUE(a.logged("2085") && a.logged("USEDLQ(NO)"));
  EXPECT_EQ(arrived(), numbered(1));
  b.define(ObjectType::kQueue, MQQT_LOCAL, "LATER");
  ASSERT_TRUE(a.start(kChannel).ok() && settles());
  EXPECT_EQ(b.depth("LATER"), 1U);
  EXPECT_EQ(arrived(), numbered(1, 2));
}

TEST_F(Undelivered, IsDiscardedOnlyIfItIsFast) {
  send({"fast"}, MQPER_NOT_PERSISTENT, "MISSING");
  ASSERT_TRUE(a.start(kChannel).ok() && reaches(MQCHS_RUNNING) && settles());
  EXPECT_TRUE(b.logged("TEN6005W"));
  alter_sender({{MQIACH_NPM_SPEED, MQNPMS_NORMAL}});
  ASSERT_TRUE(a.stop(kChannel).ok());
  send({"normal"}, MQPER_NOT_PERSISTENT, "MISSING");
  ASSERT_TRUE(a.start(kChannel).ok() && reaches(MQCHS_STOPPED));
  EXPECT_EQ(a.depth("B"), 1U);
}

TEST_F(Undelivered, IsRetriedWhileItsQueueIsFullEvenIfItsOwnBatchFilledIt) {
  give_dead_letter_queue(b);
  alter_receiver({{MQIACH_MR_COUNT, 10}, {MQIACH_MR_INTERVAL, 1000}});
  b.alter(ObjectType::kQueue, "IN", {{MQIA_MAX_Q_DEPTH, 1}});
  send(numbered(3));
  ASSERT_TRUE(a.start(kChannel).ok());
  simulation.run_for(8000);
  EXPECT_EQ(b.status(kChannel).status, MQCHS_PAUSED);
  EXPECT_EQ(arrived(), numbered(1));
  ASSERT_TRUE(settles());
  EXPECT_EQ(arrived(), numbered(1, 2));
  EXPECT_EQ(dead_letters(b), Lines{"2053 IN 1 3"});
  EXPECT_FALSE(a.logged("abnormally"));
}

TEST_F(Undelivered, TheGuardJudgesAnArrivingMessageByPersistentAlone) {
  give_dead_letter_queue(b);
  b.alter(ObjectType::kQueue, "IN", {{kRequiredPersistence, kRequirePersistent}});
  b.define(ObjectType::kQueue, MQQT_LOCAL, "EXPLICIT", {{kRequiredPersistence, kRequireExplicit}});
  send({"refused"}, MQPER_NOT_PERSISTENT);
  send({"1"});
  send({"welcome"}, MQPER_PERSISTENCE_AS_Q_DEF, "EXPLICIT");
  ASSERT_TRUE(a.start(kChannel).ok() && settles());
  EXPECT_EQ(dead_letters(b), Lines{"2047 IN 0 refused"});
  EXPECT_EQ(arrived(), numbered(1));
  EXPECT_EQ(b.depth("EXPLICIT"), 1U);
}

TEST_F(Undelivered, CanAskToBeDiscardedAndReturnedInAReport) {
  give_dead_letter_queue(b);
  send_asking(MQRO_DISCARD_MSG, "");
  send_asking(MQRO_DISCARD_MSG | MQRO_EXCEPTION_WITH_FULL_DATA, "IN");
  ASSERT_TRUE(a.start(kChannel).ok() && settles());
  EXPECT_EQ(b.depth("DLQ"), 0U);
  const std::vector<Message> reports = b.drain("IN");
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].md().MsgType, MQMT_REPORT);
  EXPECT_EQ(reports[0].md().Feedback, MQRC_UNKNOWN_OBJECT_NAME);
  EXPECT_EQ(reports[0].md().Persistence, MQPER_PERSISTENT);
  EXPECT_EQ(reports[0].body().view(), "order");
}

TEST_F(Undelivered, AReportThatCannotBeDeliveredIsDeadLettered) {
  give_dead_letter_queue(b);
  send_asking(MQRO_EXCEPTION, "GONE");
  ASSERT_TRUE(a.start(kChannel).ok() && settles());
  EXPECT_EQ(dead_letters(b), (Lines{"2085 MISSING 1 order", "2085 GONE 1 "}));
}

TEST_F(Undelivered, IsNotDiscardedIfItsReportHasNowhereToGo) {
  send_asking(MQRO_DISCARD_MSG | MQRO_EXCEPTION_WITH_FULL_DATA, "GONE");
  ASSERT_TRUE(a.start(kChannel).ok() && reaches(MQCHS_STOPPED));
  EXPECT_EQ(a.depth("B"), 1U);
}

TEST_F(Undelivered, TheSenderSetsAsideWhatIsTooLongOrHasNoHeader) {
  alter_receiver({{MQIACH_MAX_MSG_LENGTH, 1000}});
  send({"1", std::string(600, 'x'), "2"});
  a.put({.name = "B"}, {"bare"}, descriptor(MQPER_PERSISTENT));
  send({"3"});
  ASSERT_TRUE(a.start(kChannel).ok() && reaches(MQCHS_STOPPED));
  EXPECT_EQ(a.depth("B"), 4U);
  EXPECT_TRUE(a.logged("agreed MAXMSGL is 1000"));
  give_dead_letter_queue(a);
  ASSERT_TRUE(a.start(kChannel).ok() && settles());
  EXPECT_EQ(dead_letters(a), (Lines{"2218 IN 1 xxxxxxxx", "271 B 1 bare"}));
  EXPECT_EQ(arrived(), numbered(3));
}

}  // namespace
}  // namespace tenace::mca
