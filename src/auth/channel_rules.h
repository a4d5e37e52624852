#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "auth/principal.h"
#include "catalog/attributes.h"
#include "catalog/catalog.h"

// Which CHLAUTH record applies. None does while the queue manager has CHLAUTH(DISABLED).
namespace tenace {

inline constexpr Word kChannelRuleTypes[] = {{"ALL", MQCAUT_ALL},
                                             {"BLOCKUSER", MQCAUT_BLOCKUSER},
                                             {"BLOCKADDR", MQCAUT_BLOCKADDR},
                                             {"SSLPEERMAP", MQCAUT_SSLPEERMAP},
                                             {"ADDRESSMAP", MQCAUT_ADDRESSMAP},
                                             {"USERMAP", MQCAUT_USERMAP},
                                             {"QMGRMAP", MQCAUT_QMGRMAP}};

// What is known of the other end of an inbound channel.
struct ChannelCaller {
  std::string channel;
  std::string address;
  std::string subject;  // Of its verified certificate; empty if it showed none.
  std::string issuer;
  std::string user;           // A client's: the adopted one, or else the asserted one.
  std::string queue_manager;  // A message channel's partner, as it asserts.
};

struct RuleMatch {
  const Object* rule = nullptr;
  // Rules that would have blocked, but say WARN(YES). They are passed over.
  std::vector<const Object*> warnings;
};

bool channel_rules_enabled(const Catalog& catalog);
// Whether the rule refuses whom it matches.
bool is_blocking_rule(const Object& rule);

// The BLOCKADDR rule, if it lists the address.
RuleMatch match_blocked_address(const Catalog& catalog, std::string_view address);
// The most specific mapping rule: by channel profile, then SSLPEERMAP before USERMAP and QMGRMAP before
// ADDRESSMAP, then by the name matched, then by address.
RuleMatch match_mapping(const Catalog& catalog, const ChannelCaller& caller);
// The BLOCKUSER rule with the most specific profile, if it lists the principal.
RuleMatch match_blocked_user(const Catalog& catalog, std::string_view channel, const Principal& principal);

// The entries of a BLOCKUSER or BLOCKADDR rule.
const std::vector<std::string>& blocked_list(const Object& rule);
// "CHLAUTH('APP.*') TYPE(ADDRESSMAP) ADDRESS('10.*')": as much as SET CHLAUTH needs to name it.
std::string describe_rule(const Object& rule);

}  // namespace tenace
