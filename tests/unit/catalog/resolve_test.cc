#include "catalog/resolve.h"

#include <gtest/gtest.h>

#include "catalog/topic_tree.h"

namespace tenace {
namespace {

class Resolution : public testing::Test {
 protected:
  using Values = std::initializer_list<std::pair<Selector, Value>>;

  Resolution() {
    for (Object& object : default_objects("QM1")) catalog_.put(std::move(object));
    queue(MQQT_LOCAL, "LOCAL");
    queue(MQQT_MODEL, "MODEL");
    queue(MQQT_LOCAL, "QM2", {{MQIA_USAGE, MQUS_TRANSMISSION}});
    queue(MQQT_LOCAL, "OTHER.XMITQ", {{MQIA_USAGE, MQUS_TRANSMISSION}});
    remote("REMOTE", "IN", "QM2");
    remote("TO.QM2", "", "QM2");
    remote("HERE", "", "QM1");
    alias("ALIAS", "LOCAL");
  }

  void put(Object object, Values values) {
    for (const auto& [selector, value] : values) object.set(selector, value);
    catalog_.put(std::move(object));
  }
  void queue(int32_t type, const std::string& name, Values values = {}) {
    put({ObjectType::kQueue, type, name}, values);
  }
  void alter(const std::string& name, Values values) {
    put(*catalog_.find(ObjectType::kQueue, name), values);
  }
  void alias(const std::string& name, const char* target) {
    queue(MQQT_ALIAS, name, {{MQCA_BASE_OBJECT_NAME, target}});
  }
  void remote(const std::string& name, const char* rname, const std::string& rqmname,
              const char* xmitq = "") {
    queue(MQQT_REMOTE, name,
          {{MQCA_REMOTE_Q_NAME, rname}, {MQCA_REMOTE_Q_MGR_NAME, rqmname}, {MQCA_XMIT_Q_NAME, xmitq}});
  }
  void topic(const std::string& name, const char* topic_string,
             int32_t persistence = MQPER_PERSISTENCE_AS_PARENT) {
    put({ObjectType::kTopic, 0, name},
        {{MQCA_TOPIC_STRING, topic_string}, {MQIA_TOPIC_DEF_PERSISTENCE, persistence}});
  }
  void default_xmitq(const char* name) { put(catalog_.queue_manager(), {{MQCA_DEF_XMIT_Q_NAME, name}}); }

  // "ALIAS LOCAL -> LOCAL@QM1", or the reason code.
  static std::string outline(const Route& route) {
    if (!route.status.ok()) return std::to_string(route.status.reason());
    std::string text;
    for (const Step& step : route.path) text += step.object->name() + " ";
    return text + "-> " + route.queue + route.topic_string + "@" + route.queue_manager;
  }
  std::string open(std::string_view name, std::string_view queue_manager = "") const {
    return outline(resolve(catalog_, name, queue_manager));
  }
  Reason guard(const char* name, const ResolvedPersistence& persistence) const {
    return check_required_persistence(resolve(catalog_, name, ""), persistence).reason();
  }

  Catalog catalog_;
};

TEST_F(Resolution, FollowsEveryKindOfPath) {
  alias("ALIAS.REMOTE", "REMOTE");
  remote("VIA.ALIAS", "IN", "TO.QM2");
  remote("NAMED.XMITQ", "IN", "TO.QM2", "OTHER.XMITQ");
  remote("CHAIN", "", "TO.QM2");
  remote("BLANK", "", "", "OTHER.XMITQ");
  EXPECT_EQ(open("LOCAL", "QM1"), "LOCAL -> LOCAL@QM1");
  EXPECT_EQ(open("MODEL"), "MODEL -> MODEL@QM1");
  EXPECT_EQ(open("ALIAS"), "ALIAS LOCAL -> LOCAL@QM1");
  EXPECT_EQ(open("ALIAS.REMOTE"), "ALIAS.REMOTE REMOTE QM2 -> IN@QM2");
  EXPECT_EQ(open("VIA.ALIAS"), "VIA.ALIAS TO.QM2 QM2 -> IN@QM2");
  EXPECT_EQ(open("NAMED.XMITQ"), "NAMED.XMITQ OTHER.XMITQ -> IN@TO.QM2");
  EXPECT_EQ(open("LOCAL", "QM2"), "QM2 -> LOCAL@QM2");
  EXPECT_EQ(open("Q", "CHAIN"), "CHAIN TO.QM2 QM2 -> Q@QM2");
  EXPECT_EQ(open("ALIAS", "HERE"), "HERE ALIAS LOCAL -> LOCAL@QM1");
  EXPECT_EQ(open("LOCAL", "BLANK"), "BLANK LOCAL -> LOCAL@QM1");
  EXPECT_TRUE(resolve(catalog_, "REMOTE", "").remote);
  EXPECT_FALSE(resolve(catalog_, "QM2", "").remote);
}

TEST_F(Resolution, UsesTheDefaultTransmissionQueueLast) {
  remote("FAR", "IN", "QM9");
  EXPECT_EQ(open("FAR"), "2087");
  default_xmitq("OTHER.XMITQ");
  EXPECT_EQ(open("FAR"), "FAR OTHER.XMITQ -> IN@QM9");
  EXPECT_EQ(open("Q", "QM9"), "OTHER.XMITQ -> Q@QM9");
  EXPECT_EQ(open("Q", "QM2"), "QM2 -> Q@QM2");
  for (const auto& [name, reason] : {std::pair{"NONE", "2197"}, {"ALIAS", "2198"}, {"LOCAL", "2199"}}) {
    default_xmitq(name);
    EXPECT_EQ(open("Q", "QM9"), reason);
  }
}

TEST_F(Resolution, GivesEachFaultItsReason) {
  EXPECT_EQ(open("NONE"), "2085");
  EXPECT_EQ(open("NONE", "HERE"), "2085");
  EXPECT_EQ(open("TO.QM2"), "2184");
  EXPECT_EQ(open("", "QM2"), "2184");
  EXPECT_EQ(open("MODEL", "HERE"), "2057");
  EXPECT_EQ(open("Q", "REMOTE"), "2087");
  EXPECT_EQ(open("Q", "MODEL"), "2087");
  EXPECT_EQ(open("Q", "LOCAL"), "2092");
  for (const auto& [target, reason] :
       {std::pair{"NONE", "2082"}, {"", "2082"}, {"ALIAS", "2001"}, {"MODEL", "2001"}}) {
    alias("A", target);
    EXPECT_EQ(open("A"), reason) << target;
  }
  for (const auto& [xmitq, reason] : {std::pair{"NONE", "2196"}, {"ALIAS", "2091"}, {"LOCAL", "2092"}}) {
    remote("R", "IN", "QM2", xmitq);
    EXPECT_EQ(open("R"), reason) << xmitq;
  }
  for (const auto& [rqmname, reason] : {std::pair{"", "2087"}, {"QM1", "2087"}}) {
    remote("R", "IN", rqmname, "QM2");
    EXPECT_EQ(open("R"), reason) << rqmname;
  }
}

TEST_F(Resolution, AnErrorNamesCauseAndCure) {
  alias("A", "local");
  EXPECT_EQ(resolve(catalog_, "A", "").status.error().text,
            "the TARGET of QALIAS(A), 'local', is not defined. Names are case-sensitive, and there is a "
            "queue LOCAL");
  EXPECT_EQ(resolve(catalog_, "X') PURGE", "").status.error().text.find("DEFINE"), std::string::npos);
}

TEST_F(Resolution, StopsLoopsAndEndlessChains) {
  remote("A", "", "B");
  remote("B", "", "A");
  EXPECT_EQ(open("Q", "A"), "2087");
  remote("AGAIN", "AGAIN", "HERE");
  EXPECT_EQ(open("AGAIN"), "2087");
  remote("TWICE", "LOCAL", "HERE");
  EXPECT_EQ(open("TWICE", "HERE"), "HERE TWICE HERE LOCAL -> LOCAL@QM1");

  for (size_t i = 1; i <= kMaxRouteSteps; ++i)
    remote("N" + std::to_string(i), "", i == 1 ? "QM2" : "N" + std::to_string(i - 1));
  EXPECT_EQ(resolve(catalog_, "Q", "N" + std::to_string(kMaxRouteSteps - 1)).path.size(), kMaxRouteSteps);
  EXPECT_EQ(open("Q", "N" + std::to_string(kMaxRouteSteps)), "2087");
}

TEST_F(Resolution, TheFirstDefinitionDecidesAndNoNeverFallsThrough) {
  alter("LOCAL", {{MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT}});
  const Route route = resolve(catalog_, "ALIAS", "");
  EXPECT_EQ(*decide_persistence(route, MQPER_PERSISTENCE_AS_Q_DEF),
            (ResolvedPersistence{Persistence::kNotPersistent, Decider::kAliasQueue, "ALIAS"}));
  EXPECT_EQ(*decide_persistence(route, MQPER_PERSISTENT),
            (ResolvedPersistence{Persistence::kPersistent, Decider::kApplication, ""}));
  EXPECT_FALSE(decide_persistence(resolve(catalog_, "LOCAL", ""), MQPER_NOT_PERSISTENT)->persistent());
  EXPECT_EQ(decide_persistence(resolve(catalog_, "LOCAL", "HERE"), 2)->decider, Decider::kQueueManagerAlias);
  EXPECT_EQ(decide_persistence(resolve(catalog_, "Q", "QM2"), 2)->decider, Decider::kTransmissionQueue);
  for (const int32_t bad : {-1, 3})
    EXPECT_EQ(decide_persistence(route, bad).reason(), MQRC_PERSISTENCE_ERROR);
}

TEST_F(Resolution, TheGuardCountsAnywhereOnThePath) {
  alter("LOCAL", {{kRequiredPersistence, kRequireExplicit}});
  EXPECT_EQ(guard("ALIAS", {Persistence::kPersistent, Decider::kAliasQueue, "ALIAS"}), 2047);
  EXPECT_EQ(guard("ALIAS", {Persistence::kNotPersistent, Decider::kApplication, ""}), 0);
  EXPECT_EQ(guard("ALIAS", {Persistence::kNotPersistent, Decider::kChannel, "C"}), 0);
  alter("QM2", {{kRequiredPersistence, kRequirePersistent}});
  EXPECT_EQ(guard("REMOTE", {Persistence::kPersistent, Decider::kRemoteQueue, "REMOTE"}), 0);
  EXPECT_EQ(guard("REMOTE", {Persistence::kNotPersistent, Decider::kApplication, ""}), 2047);
  EXPECT_EQ(guard("REMOTE", {Persistence::kNotPersistent, Decider::kChannel, "C"}), 2047);
}

TEST_F(Resolution, ATopicAsksItsAncestors) {
  topic("PAY", "pay", MQPER_PERSISTENT);
  topic("PAY.EU", "pay/eu");
  topic("DEV", "dev/");
  const Route route = resolve_topic(catalog_, "PAY", "eu/fr");
  EXPECT_EQ(outline(route), "PAY.EU PAY SYSTEM.BASE.TOPIC -> pay/eu/fr@QM1");
  EXPECT_EQ(*decide_persistence(route, MQPER_PERSISTENCE_AS_TOPIC_DEF),
            (ResolvedPersistence{Persistence::kPersistent, Decider::kTopic, "PAY"}));
  EXPECT_EQ(topic_that_sets(route, MQIA_DEF_PRIORITY).name(), kBaseTopic);
  EXPECT_EQ(topic_that_sets(route, MQCA_MODEL_DURABLE_Q).name(), kBaseTopic);
  EXPECT_EQ(outline(resolve_topic(catalog_, "", "payroll")), "SYSTEM.BASE.TOPIC -> payroll@QM1");
  EXPECT_EQ(resolve_topic(catalog_, "", "dev/x").first().name(), "DEV");
  EXPECT_EQ(outline(resolve_topic(catalog_, "NONE", "")), "2085");
  EXPECT_EQ(outline(resolve_topic(catalog_, "", "")), "2425");

  catalog_.erase(ObjectType::kTopic, kBaseTopic);
  EXPECT_FALSE(decide_persistence(resolve_topic(catalog_, "", "x"), 2)->persistent());
}

TEST_F(Resolution, AnAliasToATopicDecidesItself) {
  queue(MQQT_ALIAS, "A", {{MQCA_BASE_OBJECT_NAME, "PAY"}, {MQIA_BASE_TYPE, MQOT_TOPIC}});
  EXPECT_EQ(open("A"), "2082");
  topic("PAY", "pay", MQPER_PERSISTENT);
  EXPECT_EQ(open("A"), "A PAY -> pay@QM1");
  EXPECT_FALSE(decide_persistence(resolve(catalog_, "A", ""), 2)->persistent());
}

}  // namespace
}  // namespace tenace
