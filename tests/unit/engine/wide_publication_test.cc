#include <algorithm>

#include <gtest/gtest.h>

#include "rig.h"

namespace tenace {
namespace {

// A topic with so many subscriptions, all to Q, that a publication takes several turns.
class WidePublication : public testing::Test {
 protected:
  static constexpr size_t kSubscribers = 700;
  using Answer = std::shared_ptr<std::optional<Reason>>;

  WidePublication() {
    rig.define(rig.engine().catalog().queue_manager(), {{MQIA_MAX_HANDLES, 2000}});
    rig.define_queue("Q");
    subscriber = rig.connect();
    const HandleId queue = rig.open(subscriber, "Q");
    for (size_t i = 0; i < kSubscribers; ++i) {
      const SubscribeReply reply = rig.subscribe(
          subscriber, {.fields = {.options = MQSO_CREATE, .topic_string = "news"}, .destination = queue});
      EXPECT_EQ(reply.outcome.reason, MQRC_NONE);
      last_subscription = reply.subscription;
    }
  }

  // Only starts the put. Its bytes do not outlast the call, as a door's do not.
  Answer start(ConnectionId publisher, std::string text, int32_t options = 0) {
    const HandleId topic =
        rig.open(publisher, {.object_type = MQOT_TOPIC, .topic_string = "news", .options = MQOO_OUTPUT})
            .handle;
    return start(publisher, topic, std::move(text), options);
  }

  Answer start(ConnectionId publisher, HandleId topic, std::string text, int32_t options) {
    PutRequest request = persistent_put("", options);
    request.body = SharedBytes::borrowed(text);
    request.may_take_turns = true;
    const Answer answer = std::make_shared<std::optional<Reason>>();
    rig.engine().put(publisher, topic, request,
                     [answer](const PutReply& reply) { *answer = reply.outcome.reason; });
    std::ranges::fill(text, '?');
    return answer;
  }

  uint64_t copies() { return rig.engine().queue_status("Q")->persistent_depth; }

  void run_until_half_way() {
    for (int turn = 0; turn < 100 && copies() == 0; ++turn) rig.engine().poll();
    ASSERT_GT(copies(), 0u);
    ASSERT_LT(copies(), kSubscribers);
  }

  Rig rig;
  ConnectionId subscriber = 0;
  HandleId last_subscription = 0;
};

TEST_F(WidePublication, IsHiddenUntilItIsWholeAndThenSurvivesAPowerCut) {
  const std::string text(600, 'n');
  const Answer answer = start(rig.connect(), text);
  run_until_half_way();
  EXPECT_EQ(rig.engine().queue_status("Q")->uncommitted, copies());
  EXPECT_FALSE(answer->has_value());
  rig.settle();
  EXPECT_EQ(*answer, MQRC_NONE);
  rig.power_cut();
  EXPECT_EQ(rig.drain("Q"), Texts(kSubscribers, text));
}

TEST_F(WidePublication, LeavesNothingIfThePowerIsCutHalfWay) {
  start(rig.connect(), "news");
  run_until_half_way();
  while (rig.executor->step()) continue;
  rig.power_cut();
  EXPECT_EQ(copies(), 0u);
}

TEST_F(WidePublication, GoesOutAfterTheOneBefore) {
  const ConnectionId other = rig.connect();
  const HandleId topic =
      rig.open(other, {.object_type = MQOT_TOPIC, .topic_string = "news", .options = MQOO_OUTPUT}).handle;
  start(rig.connect(), "first");
  run_until_half_way();
  start(other, topic, "second", 0);
  rig.settle();
  Texts expected(kSubscribers, "first");
  expected.resize(2 * kSubscribers, "second");
  EXPECT_EQ(rig.drain("Q"), expected);
}

TEST_F(WidePublication, PassesOverASubscriptionThatEndsMeanwhile) {
  const Answer answer = start(rig.connect(), "news");
  run_until_half_way();
  rig.engine().close(subscriber, last_subscription, MQCO_NONE, {});
  rig.settle();
  EXPECT_EQ(*answer, MQRC_NONE);
  EXPECT_EQ(copies(), kSubscribers - 1);
}

TEST_F(WidePublication, OutlivesTheTopicObjectAboveIt) {
  rig.define(Object(ObjectType::kTopic, 0, "NEWS"), {{MQCA_TOPIC_STRING, std::string("news")}});
  const Answer answer = start(rig.connect(), "news");
  run_until_half_way();
  ASSERT_TRUE(rig.engine().remove(ObjectType::kTopic, "NEWS", false, "a test").ok());
  rig.settle();
  EXPECT_EQ(*answer, MQRC_NONE);
  EXPECT_EQ(copies(), kSubscribers);
}

TEST_F(WidePublication, IsBackedOutWithTheWorkOfAConnectionThatBreaks) {
  const ConnectionId publisher = rig.connect();
  const Answer answer = start(publisher, "news", MQPMO_SYNCPOINT);
  run_until_half_way();
  rig.engine().abandon(publisher);
  rig.settle();
  EXPECT_FALSE(answer->has_value());
  EXPECT_EQ(copies(), 0u);
}

TEST_F(WidePublication, FailsAsAWholeAndLeavesEarlierPutsOfItsWork) {
  rig.define(rig.engine().catalog().queue_manager(), {{MQCA_DEAD_LETTER_Q_NAME, std::string()}});
  rig.define(Object(ObjectType::kTopic, 0, "NEWS"),
             {{MQCA_TOPIC_STRING, std::string("news")}, {MQIA_PM_DELIVERY, MQDLV_ALL}});
  rig.define_queue("Q", {{MQIA_MAX_Q_DEPTH, static_cast<int32_t>(kSubscribers)}});
  const ConnectionId publisher = rig.connect();
  rig.put(publisher, rig.open(publisher, "Q"), persistent_put("earlier", MQPMO_SYNCPOINT));
  const Answer answer = start(publisher, "news", MQPMO_SYNCPOINT);
  rig.settle();
  EXPECT_EQ(*answer, MQRC_PUBLICATION_FAILURE);
  EXPECT_EQ(rig.commit(publisher).reason, MQRC_NONE);
  EXPECT_EQ(rig.drain("Q"), Texts{"earlier"});
}

}  // namespace
}  // namespace tenace
