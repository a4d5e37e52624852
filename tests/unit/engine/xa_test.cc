#include <set>

#include "base/text.h"
#include "engine/common/limits.h"
#include "power_cuts.h"

namespace tenace {
namespace {

using xa::Verb;

xa::Xid xid_of(const std::string& name) { return {1, name, "b"}; }

xa::Reply xa_reply(Rig& rig, ConnectionId connection, const xa::Request& request) {
  const auto reply = std::make_shared<xa::Reply>(xa::Reply{xa::kUnavailable});
  rig.engine().xa(connection, request, [reply](xa::Reply answer) { *reply = std::move(answer); });
  rig.settle();
  return *reply;
}

int32_t xa_call(Rig& rig, ConnectionId connection, Verb verb, uint32_t flags = 0,
                const std::string& name = "t") {
  return xa_reply(rig, connection, {verb, flags, xid_of(name)}).result;
}

ConnectionId xa_connect(Rig& rig) {
  const ConnectionId connection = rig.connect();
  xa_call(rig, connection, Verb::kOpen);
  return connection;
}

void arrange_transfer(Rig& rig) {
  rig.define_queue("IN");
  rig.define_queue("OUT");
  const ConnectionId connection = rig.connect();
  rig.put(connection, rig.open(connection, "IN"), persistent_put("order"));
}

bool prepare_transfer(Rig& rig) {
  const ConnectionId connection = xa_connect(rig);
  xa_call(rig, connection, Verb::kStart);
  rig.get(connection, rig.open(connection, "IN"), get_with(MQGMO_SYNCPOINT));
  const HandleId out = rig.open(connection, "OUT");
  rig.put(connection, out, persistent_put("payment", MQPMO_SYNCPOINT));
  rig.put(connection, out, plain_put("quote", MQPMO_SYNCPOINT));
  xa_call(rig, connection, Verb::kEnd, xa::kSuccess);
  return xa_call(rig, connection, Verb::kPrepare) == xa::kOk;
}

void expect_transfer(Rig& rig, bool committed) {
  EXPECT_EQ(rig.drain("IN"), committed ? Texts{} : Texts{"order"});
  EXPECT_EQ(rig.drain("OUT"), committed ? Texts{"payment"} : Texts{});
}

// IN and OUT are triggered, and a transfer between them is in doubt.
class EngineXaTriggers : public testing::TestWithParam<int32_t>, protected Rig {
 protected:
  void SetUp() override {
    arrange_transfer(*this);
    define_queue("INIT");
    define(Object(ObjectType::kProcess, 0, "PROGRAM"), {});
    for (const char* name : {"IN", "OUT"}) {
      define_queue(name, {{MQIA_TRIGGER_CONTROL, MQTC_ON},
                          {MQIA_TRIGGER_TYPE, GetParam()},
                          {MQCA_INITIATION_Q_NAME, "INIT"},
                          {MQCA_PROCESS_NAME, "PROGRAM"}});
    }
  }
  void start_monitor() {
    monitor_ = connect();
    initiation_ = open(monitor_, "INIT");
  }
  std::set<std::string> triggered() {
    settle();
    std::set<std::string> queues;
    for (const std::string& trigger : drain(monitor_, initiation_))
      queues.emplace(unpadded(trigger.substr(offsetof(MQTM, QName), MQ_Q_NAME_LENGTH)));
    return queues;
  }
  void put_other_payment() {
    const ConnectionId other = connect();
    put(other, open(other, "OUT", MQOO_OUTPUT), persistent_put("other"));
  }

  ConnectionId monitor_ = 0;
  HandleId initiation_ = 0;
};

TEST_P(EngineXaTriggers, AProgramIsStartedOnlyWhenThereIsSomethingToGet) {
  ASSERT_TRUE(prepare_transfer(*this));
  power_cut();
  start_monitor();
  EXPECT_EQ(drain("IN"), Texts{});  // Its close would trigger again.
  EXPECT_EQ(triggered(), std::set<std::string>{});
  put_other_payment();
  EXPECT_EQ(triggered(), std::set<std::string>{"OUT"});
  xa_call(*this, xa_connect(*this), Verb::kRollback);
  EXPECT_TRUE(triggered().contains("IN"));
}

TEST_P(EngineXaTriggers, OthersMessagesDoNotWaitForABranch) {
  start_monitor();
  const ConnectionId manager = xa_connect(*this);
  xa_call(*this, manager, Verb::kStart);
  put(manager, open(manager, "OUT", MQOO_OUTPUT), persistent_put("payment", MQPMO_SYNCPOINT));
  xa_call(*this, manager, Verb::kEnd, xa::kSuccess);
  xa_call(*this, manager, Verb::kPrepare);
  EXPECT_FALSE(triggered().contains("OUT"));
  put_other_payment();
  EXPECT_TRUE(triggered().contains("OUT"));
}

INSTANTIATE_TEST_SUITE_P(Types, EngineXaTriggers, testing::Values(MQTT_FIRST, MQTT_EVERY, MQTT_DEPTH));

TEST(EngineXa, APrepareIsWholeOrAbsent) {
  for (const Verb verb : {Verb::kCommit, Verb::kRollback}) {
    sweep_power_cuts(arrange_transfer, prepare_transfer, [&](Rig& rig, bool acknowledged) {
      const bool in_doubt = !rig.engine().branches().empty();
      EXPECT_TRUE(in_doubt || !acknowledged);
      if (in_doubt) {
        EXPECT_EQ(rig.drain("IN"), Texts{});
        EXPECT_EQ(rig.drain("OUT"), Texts{});
      }
      EXPECT_EQ(xa_call(rig, xa_connect(rig), verb), in_doubt ? xa::kOk : xa::kUnknownXid);
      rig.power_cut();
      expect_transfer(rig, in_doubt && verb == Verb::kCommit);
    });
  }
}

TEST(EngineXa, AnOutcomeIsWholeOrStillOpen) {
  for (const Verb verb : {Verb::kCommit, Verb::kRollback}) {
    sweep_power_cuts(
        [](Rig& rig) {
          arrange_transfer(rig);
          prepare_transfer(rig);
        },
        [&](Rig& rig) { return xa_call(rig, xa_connect(rig), verb) == xa::kOk; },
        [&](Rig& rig, bool acknowledged) {
          EXPECT_TRUE(rig.engine().branches().empty() || !acknowledged);
          xa_call(rig, xa_connect(rig), verb);
          expect_transfer(rig, verb == Verb::kCommit);
        });
  }
}

TEST(EngineXa, AnOperatorsOutcomeIsRememberedUntilItIsForgotten) {
  Rig rig;
  arrange_transfer(rig);
  prepare_transfer(rig);
  rig.power_cut();
  const BranchStatus status = rig.engine().branches().at(0);
  ASSERT_EQ(status.queues.size(), 2u);
  EXPECT_EQ(std::tie(status.queues[1].name, status.queues[1].puts), std::tuple("OUT", 1u));
  EXPECT_EQ(rig.engine().clear_queue("IN", "a test").reason(), MQRC_Q_NOT_EMPTY);
  ASSERT_TRUE(rig.engine().resolve_branch(status.number, Resolution::kCommit, "a test").ok());
  rig.settle();
  rig.power_cut();
  expect_transfer(rig, true);
  const ConnectionId manager = xa_connect(rig);
  EXPECT_EQ(xa_reply(rig, manager, {Verb::kRecover, xa::kStartScan, {}, 5}).xids, std::vector{xid_of("t")});
  EXPECT_EQ(xa_call(rig, manager, Verb::kRollback), xa::kHeuristicCommit);
  EXPECT_EQ(xa_call(rig, manager, Verb::kForget), xa::kOk);
  rig.power_cut();
  EXPECT_TRUE(rig.engine().branches().empty());
}

TEST(EngineXa, ADisconnectBacksOutWhatIsNotPrepared) {
  Rig rig;
  arrange_transfer(rig);
  const ConnectionId connection = xa_connect(rig);
  const HandleId in = rig.open(connection, "IN");
  EXPECT_EQ(text_of(rig.get(connection, in, get_with(MQGMO_SYNCPOINT))), "2072");
  xa_call(rig, connection, Verb::kStart);
  EXPECT_EQ(text_of(rig.get(connection, in, get_with(MQGMO_SYNCPOINT))), "order");
  EXPECT_EQ(rig.commit(connection).reason, MQRC_ENVIRONMENT_ERROR);
  rig.engine().disconnect(connection, {});
  rig.settle();
  EXPECT_TRUE(rig.engine().branches().empty());
  expect_transfer(rig, false);
}

TEST(EngineXa, APreparedPublicationIsRetainedAfterARestart) {
  Rig rig;
  const std::string news(1000, 'n');  // Long enough for its copies to share it.
  const auto publish = [&](ConnectionId connection, const PutRequest& request) {
    rig.put(connection, rig.open(connection, {MQOT_TOPIC, "", "", "", "", "a/b", "", MQOO_OUTPUT}).handle,
            request);
  };
  const auto received = [&](const SubscriptionFields& fields) {
    const ConnectionId connection = rig.connect();
    return rig.drain(connection, rig.subscribe(connection, {fields}).destination);
  };
  received({MQSO_CREATE | MQSO_MANAGED | MQSO_DURABLE, "", "a/b", "S"});
  publish(rig.connect(), persistent_put("old", MQPMO_RETAIN));
  const ConnectionId connection = xa_connect(rig);
  xa_call(rig, connection, Verb::kStart);
  publish(connection, persistent_put(news, MQPMO_RETAIN | MQPMO_SYNCPOINT));
  xa_call(rig, connection, Verb::kEnd, xa::kSuccess);
  ASSERT_EQ(xa_call(rig, connection, Verb::kPrepare), xa::kOk);
  rig.power_cut();
  ASSERT_EQ(xa_call(rig, xa_connect(rig), Verb::kCommit), xa::kOk);
  EXPECT_EQ(received({MQSO_CREATE | MQSO_MANAGED, "", "a/#"}), Texts{news});
  EXPECT_EQ(received({MQSO_RESUME | MQSO_MANAGED, "", "", "S"}), (Texts{"old", news}));
}

TEST(EngineXa, ALateRollbackLeavesTheGroupThatItsHandleHasBegunSince) {
  Rig rig;
  rig.define_queue("Q");
  const ConnectionId connection = xa_connect(rig);
  const HandleId handle = rig.open(connection, "Q");
  const auto put = [&](int32_t flags) {
    PutRequest request = persistent_put("part", MQPMO_SYNCPOINT | MQPMO_LOGICAL_ORDER);
    request.md.MsgFlags = flags;
    return rig.put(connection, handle, request).md.MsgSeqNumber;
  };
  xa_call(rig, connection, Verb::kStart, 0, "first");
  put(MQMF_MSG_IN_GROUP);
  put(MQMF_LAST_MSG_IN_GROUP);
  xa_call(rig, connection, Verb::kEnd, xa::kSuccess, "first");
  xa_call(rig, connection, Verb::kPrepare, 0, "first");
  xa_call(rig, connection, Verb::kStart, 0, "second");
  EXPECT_EQ(put(MQMF_MSG_IN_GROUP), 1);
  ASSERT_EQ(xa_call(rig, xa_connect(rig), Verb::kRollback, 0, "first"), xa::kOk);
  EXPECT_EQ(put(MQMF_LAST_MSG_IN_GROUP), 2);
}

TEST(EngineXa, TheNumberOfBranchesHasALimit) {
  Rig rig;
  const ConnectionId connection = xa_connect(rig);
  for (size_t i = 0; i < core::kMaxBranches; ++i) {
    rig.engine().xa(connection, {Verb::kStart, 0, xid_of(std::to_string(i))}, [](const xa::Reply&) {});
    rig.engine().xa(connection, {Verb::kEnd, xa::kSuccess, xid_of(std::to_string(i))},
                    [](const xa::Reply&) {});
  }
  EXPECT_EQ(xa_call(rig, connection, Verb::kStart), xa::kManagerError);
}

}  // namespace
}  // namespace tenace
