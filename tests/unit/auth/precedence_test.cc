#include <gtest/gtest.h>

#include "auth/authority.h"
#include "auth/channel_rules.h"
#include "auth/records.h"
#include "catalog/channel_rule.h"

namespace tenace {
namespace {

Catalog bare_catalog() {
  Catalog catalog;
  catalog.put(Object(ObjectType::kQueueManager, 0, "QM1"));
  return catalog;
}

struct RuleCase {
  const char* profile;
  int32_t type;
  const char* who;
  const char* address = "";
  const char* issuer = "";

  Object rule(int32_t source) const {
    const Selector selector = type == MQCAUT_SSLPEERMAP ? MQCACH_SSL_PEER_NAME
                              : type == MQCAUT_USERMAP  ? MQCACH_CLIENT_USER_ID
                                                        : MQCA_REMOTE_Q_MGR_NAME;
    return make_channel_rule({{MQCACH_CHANNEL_NAME, profile},
                              {MQIACF_CHLAUTH_TYPE, type},
                              {selector, who},
                              {MQCACH_CONNECTION_NAME, address},
                              {MQCA_SSL_CERT_ISSUER_NAME, issuer},
                              {MQIACH_USER_SOURCE, source}});
  }
};

// Each rule matches the caller, and must beat every later one, whichever of the two blocks.
void expect_in_order(const ChannelCaller& caller, const std::vector<RuleCase>& cases) {
  for (size_t better = 0; better < cases.size(); ++better) {
    for (size_t worse = better + 1; worse < cases.size(); ++worse) {
      for (const auto& [first, second] :
           {std::pair{MQUSRC_CHANNEL, MQUSRC_NOACCESS}, {MQUSRC_NOACCESS, MQUSRC_CHANNEL}}) {
        Catalog catalog = bare_catalog();
        catalog.put(cases[worse].rule(second));
        ASSERT_NE(match_mapping(catalog, caller).rule, nullptr) << worse;
        catalog.put(cases[better].rule(first));
        EXPECT_EQ(describe_rule(*match_mapping(catalog, caller).rule),
                  describe_rule(cases[better].rule(first)));
      }
    }
  }
}

TEST(ChannelRules, EachPairForAClient) {
  expect_in_order({"APP.PAY", "10.1.2.3", "CN=pay,OU=Cards,O=Bank", "CN=Bank CA", "alice"},
                  {{"APP.PAY", MQCAUT_SSLPEERMAP, "CN=pay,O=Bank"},
                   {"APP.PAY", MQCAUT_SSLPEERMAP, "CN=pay", "", "CN=Bank CA"},
                   {"APP.PAY", MQCAUT_SSLPEERMAP, "CN=pay", "10.*"},
                   {"APP.PAY", MQCAUT_SSLPEERMAP, "CN=pay"},
                   {"APP.PAY", MQCAUT_SSLPEERMAP, "CN=p*,OU=Cards"},
                   {"APP.PAY", MQCAUT_SSLPEERMAP, "OU=Cards"},
                   {"APP.PAY", MQCAUT_SSLPEERMAP, "O=Bank"},
                   {"APP.PAY", MQCAUT_USERMAP, "alice", "10.*"},
                   {"APP.PAY", MQCAUT_USERMAP, "alice"},
                   {"APP.PAY", MQCAUT_ADDRESSMAP, "", "10.1.2.3"},
                   {"APP.PAY", MQCAUT_ADDRESSMAP, "", "10.1.2.1-9"},
                   {"APP.PAY", MQCAUT_ADDRESSMAP, "", "10.1.2.*"},
                   {"APP.PAY", MQCAUT_ADDRESSMAP, "", "10.1.*.3"},
                   {"APP.PAY", MQCAUT_ADDRESSMAP, "", "10.*"},
                   {"APP.PAY", MQCAUT_ADDRESSMAP, "", "*"},
                   {"APP.PAY*", MQCAUT_SSLPEERMAP, "CN=pay"},
                   {"APP.P*", MQCAUT_ADDRESSMAP, "", "*"},
                   {"APP.*", MQCAUT_USERMAP, "alice"},
                   {"*.PAY", MQCAUT_ADDRESSMAP, "", "*"},
                   {"*", MQCAUT_SSLPEERMAP, "CN=pay"},
                   {"*", MQCAUT_ADDRESSMAP, "", "10.1.2.3"}});
}

TEST(ChannelRules, EachPairForAQueueManager) {
  expect_in_order({"A.B", "10.1.2.3", "CN=QMA", "CN=CA", "", "QMA"},
                  {{"A.B", MQCAUT_SSLPEERMAP, "CN=*"},
                   {"A.B", MQCAUT_QMGRMAP, "QMA", "10.1.2.3"},
                   {"A.B", MQCAUT_QMGRMAP, "QMA"},
                   {"A.B", MQCAUT_QMGRMAP, "QM*", "10.1.2.3"},
                   {"A.B", MQCAUT_QMGRMAP, "*"},
                   {"A.B", MQCAUT_ADDRESSMAP, "", "10.1.2.3"},
                   {"A.*", MQCAUT_QMGRMAP, "QMA"}});
}

TEST(ChannelRules, ARuleForSomeoneElseDoesNotMatch) {
  for (const RuleCase& other : std::vector<RuleCase>{{"APP", MQCAUT_SSLPEERMAP, "CN=*"},
                                                     {"APP", MQCAUT_USERMAP, "ALICE"},
                                                     {"APP", MQCAUT_USERMAP, "alice", "10.2.*"},
                                                     {"APP", MQCAUT_QMGRMAP, "*"},
                                                     {"APP.*", MQCAUT_ADDRESSMAP, "", "*"},
                                                     {"APP", MQCAUT_ADDRESSMAP, "", "*.example"}}) {
    Catalog catalog = bare_catalog();
    catalog.put(other.rule(MQUSRC_CHANNEL));
    EXPECT_EQ(match_mapping(catalog, {"APP", "10.1.2.3", "", "", "alice"}).rule, nullptr)
        << other.who << other.address;
  }
}

bool may(const Catalog& catalog, const Principal& principal, const char* queue, uint32_t rights) {
  return check_authority(catalog, principal, {ObjectType::kQueue, queue, rights}).ok();
}

TEST(AuthorityRecords, OfEachPairOfProfilesOnlyTheMoreSpecificCounts) {
  const std::vector<std::string> profiles = {"AB.CD", "AB.CD*", "AB.CD.**", "AB.C?",    "AB.C*",
                                             "AB.?D", "AB.*D",  "AB.*",     "AB.**.CD", "AB.**",
                                             "A?.CD", "*.CD",   "*.*",      "**.CD",    "**"};
  for (size_t better = 0; better < profiles.size(); ++better) {
    for (size_t worse = better + 1; worse < profiles.size(); ++worse) {
      Catalog catalog = bare_catalog();
      catalog.put(
          AuthorityRecord{MQOT_Q, {kPrincipalEntity, "alice"}, profiles[worse], kPutRight}.to_object());
      ASSERT_TRUE(may(catalog, {"alice"}, "AB.CD", kPutRight)) << profiles[worse];
      catalog.put(
          AuthorityRecord{MQOT_Q, {kPrincipalEntity, "alice"}, profiles[better], kGetRight}.to_object());
      EXPECT_TRUE(may(catalog, {"alice"}, "AB.CD", kGetRight)) << profiles[better] << " " << profiles[worse];
      EXPECT_FALSE(may(catalog, {"alice"}, "AB.CD", kPutRight)) << profiles[better] << " " << profiles[worse];
    }
  }
}

TEST(AuthorityRecords, AUserAndItsGroupsAddUp) {
  Catalog catalog = bare_catalog();
  catalog.put(AuthorityRecord{MQOT_Q, {kPrincipalEntity, "alice"}, "Q", kPutRight}.to_object());
  catalog.put(AuthorityRecord{MQOT_Q, {kGroupEntity, "readers"}, "**", kGetRight}.to_object());
  catalog.put(AuthorityRecord{MQOT_Q, {kGroupEntity, "nobody"}, "Q", kInquireRight}.to_object());
  EXPECT_TRUE(may(catalog, {"alice", {"readers"}}, "Q", kPutRight | kGetRight | kInquireRight));
  EXPECT_FALSE(may(catalog, {"alice"}, "Q", kPutRight | kGetRight));
  EXPECT_FALSE(may(catalog, {"readers", {"alice"}}, "Q", kGetRight));
  EXPECT_FALSE(may(catalog, {"readers", {"alice"}}, "Q", kPutRight));
  EXPECT_TRUE(may(catalog, {"bob", {"mqm"}}, "Q", kDeleteRight));
}

}  // namespace
}  // namespace tenace
