#include "admin/offline.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

class Offline : public testing::Test {
 protected:
  Offline() {
    for (Object& object : default_objects("QM1")) catalog.put(std::move(object));
  }

  int32_t queue_number(std::string_view name, Selector selector) const {
    return catalog.find(ObjectType::kQueue, name)->number(selector);
  }
  Reason refusal(std::string_view script) {
    const OfflineSummary summary = apply_script(catalog, script);
    return summary.problems.empty() ? MQRC_NONE : summary.problems.front().reason;
  }

  Catalog catalog;
};

TEST_F(Offline, DefineInheritsFromTheDefaultObjectOrFromLike) {
  ASSERT_EQ(refusal("DEFINE QL(EARLY) MAXDEPTH(9)\nALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) DEFPSIST(YES)\n"
                    "DEFINE QL(LATE)\nDEFINE QL(COPY) LIKE(EARLY)\nDEFINE QA(ALIAS)"),
            MQRC_NONE);
  EXPECT_EQ(queue_number("EARLY", MQIA_DEF_PERSISTENCE), MQPER_NOT_PERSISTENT);
  EXPECT_EQ(queue_number("LATE", MQIA_DEF_PERSISTENCE), MQPER_PERSISTENT);
  EXPECT_EQ(queue_number("ALIAS", MQIA_DEF_PERSISTENCE), MQPER_NOT_PERSISTENT);
  EXPECT_EQ(queue_number("COPY", MQIA_DEF_PERSISTENCE), MQPER_NOT_PERSISTENT);
  EXPECT_EQ(queue_number("COPY", MQIA_MAX_Q_DEPTH), 9);
}

TEST_F(Offline, AlterKeepsUnnamedAttributesAndReplaceResetsThem) {
  apply_script(catalog, "DEFINE QL(Q) DEFPSIST(YES)\nALTER QL(Q) MAXDEPTH(9)");
  EXPECT_EQ(queue_number("Q", MQIA_DEF_PERSISTENCE), MQPER_PERSISTENT);
  apply_script(catalog, "DEFINE QL(Q) REPLACE\nDEFINE QL(Q) REPLACE\nDEFINE QL(COPY) LIKE(Q)");
  EXPECT_EQ(queue_number("Q", MQIA_MAX_Q_DEPTH), 5000);
  EXPECT_EQ(queue_number("Q", kResetPersistence), 1);
  EXPECT_EQ(queue_number("COPY", kResetPersistence), 0);
  apply_script(catalog, "ALTER QL(Q) DEFPSIST(NO)");
  EXPECT_EQ(queue_number("Q", kResetPersistence), 0);
}

TEST_F(Offline, RefusesWhatAQueueManagerWould) {
  apply_script(catalog, "DEFINE QL(Q)\nDEFINE TOPIC(T) TOPICSTR('a')\nDEFINE CHL(C) CHLTYPE(RCVR)");
  EXPECT_EQ(refusal("DEFINE QL(Q)"), MQRCCF_OBJECT_ALREADY_EXISTS);
  EXPECT_EQ(refusal("DEFINE QL(Q*)"), MQRCCF_OBJECT_NAME_ERROR);
  EXPECT_EQ(refusal("DEFINE CHL('A-B') CHLTYPE(RCVR)"), MQRCCF_CHANNEL_NAME_ERROR);
  EXPECT_EQ(refusal("DEFINE QA(Q) REPLACE"), MQRCCF_OBJECT_WRONG_TYPE);
  EXPECT_EQ(refusal("DEFINE QA(A) LIKE(Q)"), MQRCCF_LIKE_OBJECT_WRONG_TYPE);
  EXPECT_EQ(refusal("DEFINE QL(A) LIKE(NONE)"), MQRC_UNKNOWN_OBJECT_NAME);
  EXPECT_EQ(refusal("ALTER QL('q')"), MQRC_UNKNOWN_OBJECT_NAME);
  EXPECT_EQ(refusal("ALTER CHL(C) CHLTYPE(SVRCONN)"), MQRCCF_OBJECT_WRONG_TYPE);
  EXPECT_EQ(refusal("ALTER QL(Q) DEFPSIST(MAYBE)"), MQRCCF_PARM_SYNTAX_ERROR);
  EXPECT_EQ(refusal("ALTER TOPIC(T) TOPICSTR('b')"), MQRCCF_ATTR_VALUE_FIXED);
  EXPECT_EQ(refusal("DEFINE TOPIC(U) TOPICSTR('a')"), MQRCCF_TOPICSTR_ALREADY_EXISTS);
  EXPECT_EQ(refusal("DEFINE PROCESS(Q)\nDEFINE CHL(C) CHLTYPE(CLNTCONN)\nDELETE CHL(C) CHLTABLE(CLNTTBL)"),
            MQRC_NONE);
  EXPECT_NE(catalog.find(ObjectType::kChannel, "C"), nullptr);
}

TEST_F(Offline, PassesOverWhatPlaysNoPartAndKeepsLineNumbers) {
  std::vector<std::pair<Selector, int>> named;
  const OfflineSummary summary = apply_script(
      catalog, "DEFINE STGCLASS(S)\nDEFINE QL(Q) QSGDISP(QMGR) MONQ(ODD) +\n DEFPSIST(YES)\nSTART CHANNEL(C)",
      [&](const OfflineChange& change) { named = change.named; });
  EXPECT_EQ(summary.applied_commands, 1);
  EXPECT_EQ(summary.skipped_commands, 2);
  EXPECT_EQ(summary.skipped_attributes, 2);

  EXPECT_EQ(named, (std::vector<std::pair<Selector, int>>{{MQIA_DEF_PERSISTENCE, 3}}));
}

TEST(DumpHeader, NamesItsQueueManager) {
  EXPECT_EQ(dumped_queue_manager_name("*****\r\n* Queue manager name: QM.1 \r\nALTER QMGR"), "QM.1");
  EXPECT_EQ(dumped_queue_manager_name("DEFINE QLOCAL(Q)"), "");
}

}  // namespace
}  // namespace tenace
