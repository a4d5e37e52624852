#include <algorithm>

#include <gtest/gtest.h>

#include "rig.h"

// What happens between a call and its answer, which a test through the library cannot hold still.
namespace tenace {
namespace {

class EngineTiming : public testing::Test, public Rig {
 protected:
  EngineTiming() {
    define_queue("Q");
    first_queue = open(first, "Q");
    second_queue = open(second, "Q");
  }

  void start_get(ConnectionId connection, HandleId handle, int32_t options, int32_t wait_ms = 0) {
    GetRequest request = get_with(options);
    request.wait_ms = wait_ms;
    engine().get(connection, handle, request,
                 [this](const GetReply& reply) { answers.push_back(text_of(reply)); });
  }

  ConnectionId first = connect();
  ConnectionId second = connect();
  HandleId first_queue;
  HandleId second_queue;
  Texts answers;
};

TEST_F(EngineTiming, NothingIsAnsweredOrDeliveredBeforeTheSync) {
  start_get(second, second_queue, MQGMO_WAIT, MQWI_UNLIMITED);
  engine().put(first, first_queue, persistent_put("pay"),
               [&](const PutReply&) { answers.emplace_back("put"); });
  for (int i = 0; i < 3; ++i) engine().poll();
  EXPECT_EQ(answers, Texts{});
  settle();
  EXPECT_EQ(answers, (Texts{"put", "pay"}));
}

TEST_F(EngineTiming, APutIsAnsweredAtOnceOnlyIfNothingMustBeDurableFirst) {
  const auto note = [&](const char* text) {
    return [this, text](const PutReply&) { answers.emplace_back(text); };
  };
  const auto eager = [](PutRequest request) {
    request.may_answer_at_once = true;
    return request;
  };
  engine().put(first, first_queue, eager(plain_put("x")), note("plain"));
  EXPECT_EQ(answers, Texts{"plain"});

  engine().put(first, first_queue, eager(persistent_put("x")), note("persistent"));
  ASSERT_TRUE(engine().define(Object(ObjectType::kQueue, MQQT_LOCAL, "NEW")).ok());
  engine().put1(second, {MQOT_Q, "NEW"}, eager(plain_put("x")), note("to a new queue"));
  EXPECT_EQ(answers, Texts{"plain"});
  settle();
  EXPECT_EQ(answers.size(), 3u);
}

TEST_F(EngineTiming, AnAnswerWaitsForTheDefinitionThatItUsed) {
  ASSERT_TRUE(engine().define(Object(ObjectType::kQueue, MQQT_LOCAL, "NEW")).ok());
  engine().put1(first, {MQOT_Q, "NEW"}, plain_put("x"),
                [&](const PutReply&) { answers.emplace_back("put"); });
  engine().poll();
  EXPECT_EQ(answers, Texts{});
  settle();
  EXPECT_EQ(answers, Texts{"put"});
}

TEST_F(EngineTiming, AConnectionThatEndsDuringAReadLeavesTheMessage) {
  put(first, first_queue, persistent_put("pay"));
  start_get(second, second_queue, 0);
  engine().abandon(second);
  settle();
  EXPECT_EQ(answers, Texts{});
  const GetReply reply = get(first, first_queue);
  EXPECT_EQ(text_of(reply), "pay");
  EXPECT_EQ(reply.message->md().BackoutCount, 0);
}

TEST_F(EngineTiming, ABrowseMovesOnIfItsMessageIsTakenDuringTheRead) {
  put(first, first_queue, persistent_put("one"));
  put(first, first_queue, persistent_put("two"));
  start_get(second, second_queue, MQGMO_BROWSE_FIRST);
  start_get(first, first_queue, 0);
  settle();
  std::ranges::sort(answers);
  EXPECT_EQ(answers, (Texts{"one", "two"}));
}

TEST_F(EngineTiming, AWaitEndsAtItsTimeAndNotBefore) {
  start_get(first, first_queue, MQGMO_WAIT, 300);
  clock.advance_ms(300);
  settle();
  EXPECT_EQ(answers, Texts{});
  clock.advance_ms(1);
  settle();
  EXPECT_EQ(answers, Texts{"2033"});
}

TEST_F(EngineTiming, WaitsEndOnInhibitQuiesceAndCancel) {
  start_get(first, first_queue, MQGMO_WAIT, MQWI_UNLIMITED);
  engine().cancel_get(first, first_queue);
  start_get(first, first_queue, MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING, MQWI_UNLIMITED);
  start_get(second, second_queue, MQGMO_WAIT, MQWI_UNLIMITED);
  engine().quiesce();
  settle();
  EXPECT_EQ(answers, (Texts{"2033", "2161"}));
  define_queue("Q", {{MQIA_INHIBIT_GET, MQQA_GET_INHIBITED}});
  EXPECT_EQ(answers.back(), "2016");
}

TEST_F(EngineTiming, ExpiryCountsDownAndTheSweepRemovesWhatNoGetMeets) {
  PutRequest request = persistent_put("brief");
  request.md.Expiry = 50;
  put(first, first_queue, request);
  clock.advance_ms(2'000);
  EXPECT_EQ(get(first, first_queue, get_with(MQGMO_BROWSE_FIRST)).message->md().Expiry, 30);
  clock.advance_ms(4'000);
  settle();
  EXPECT_EQ(engine().queue_status("Q")->persistent_depth, 1);
  clock.advance_ms(5'000);
  settle();
  EXPECT_EQ(engine().queue_status("Q")->persistent_depth, 0);
}

TEST_F(EngineTiming, ACooperativeMarkLapsesAfterMarkInterval) {
  put(first, first_queue, plain_put("job"));
  const HandleId browser = open(first, "Q", MQOO_BROWSE | MQOO_CO_OP);
  const GetRequest dispatch =
      get_with(MQGMO_BROWSE_FIRST | MQGMO_UNMARKED_BROWSE_MSG | MQGMO_MARK_BROWSE_CO_OP);
  EXPECT_EQ(text_of(get(first, browser, dispatch)), "job");
  EXPECT_EQ(text_of(get(first, browser, dispatch)), "2033");
  clock.advance_ms(5'000);
  settle();
  EXPECT_EQ(text_of(get(first, browser, dispatch)), "job");
  clock.advance_ms(5'000);  // A stall: the call comes before the loop's next turn.
  EXPECT_EQ(text_of(get(first, browser, dispatch)), "job");
}

TEST_F(EngineTiming, ATemporaryQueueCanGoUnderAnotherConnectionsWork) {
  const OpenReply temporary =
      open(first, {MQOT_Q, "SYSTEM.DEFAULT.MODEL.QUEUE", "", "T.*", "", "", "", MQOO_OUTPUT});
  const HandleId other = open(second, temporary.name);
  put(second, other, plain_put("committed"));
  put(second, other, plain_put("open", MQPMO_SYNCPOINT));
  get(second, other, get_with(MQGMO_SYNCPOINT));
  engine().abandon(first);
  EXPECT_EQ(put(second, other, plain_put("late")).outcome.reason, MQRC_Q_DELETED);
  EXPECT_EQ(backout(second).reason, MQRC_NONE);
  EXPECT_FALSE(engine().queue_status(temporary.name));
}

TEST_F(EngineTiming, ABatchInDoubtStaysHiddenOverAPowerCut) {
  for (const char* text : {"one", "two", "three"}) put(first, first_queue, persistent_put(text));
  for (int i = 0; i < 2; ++i) get(first, first_queue, get_with(MQGMO_SYNCPOINT));
  engine().prepare(first, "A.TO.B", {"A.TO.B", "sent"}, {});
  settle();
  power_cut();
  EXPECT_EQ(engine().in_doubt("A.TO.B"), 2);
  EXPECT_EQ(engine().clear_queue("Q", "a test").reason(), MQRC_Q_NOT_EMPTY);
  EXPECT_EQ(drain("Q"), Texts{"three"});
  engine().resolve("A.TO.B", false, {"A.TO.B", std::nullopt}, {});
  settle();
  EXPECT_EQ(drain("Q"), (Texts{"one", "two"}));
}

}  // namespace
}  // namespace tenace
