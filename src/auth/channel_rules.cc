#include "auth/channel_rules.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "auth/address_pattern.h"
#include "auth/authority.h"
#include "auth/profile.h"
#include "base/peer_name.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr std::string_view kAnyAdministrator = "*MQADMIN";

int32_t rule_type(const Object& rule) { return rule.number(MQIACF_CHLAUTH_TYPE); }

// What Tenace cannot evaluate never admits, and always blocks.
bool address_matches(const Catalog& catalog, const Object& rule, std::string_view text,
                     std::string_view address) {
  const Result<AddressPattern> pattern = AddressPattern::parse(text);
  if (!pattern.ok()) return is_blocking_rule(rule);
  if (!pattern->needs_lookup()) return pattern->matches(address);
  return is_blocking_rule(rule) && catalog.queue_manager().number(MQIA_REVERSE_DNS_LOOKUP) != MQRDNS_DISABLED;
}

bool identity_matches(const Object& rule, const ChannelCaller& caller) {
  switch (rule_type(rule)) {
    case MQCAUT_SSLPEERMAP: {
      const std::string& issuer = rule.text(MQCA_SSL_CERT_ISSUER_NAME);
      return !caller.subject.empty() && peer_name_matches(rule.text(MQCACH_SSL_PEER_NAME), caller.subject) &&
             (issuer.empty() || peer_name_matches(issuer, caller.issuer));
    }
    case MQCAUT_USERMAP:
      return rule.text(MQCACH_CLIENT_USER_ID) == caller.user;
    case MQCAUT_QMGRMAP:
      return !caller.queue_manager.empty() &&
             channel_profile_matches(rule.text(MQCA_REMOTE_Q_MGR_NAME), caller.queue_manager);
    default:
      return rule_type(rule) == MQCAUT_ADDRESSMAP;
  }
}

// The greatest applies. If nothing else tells two rules apart, the one that blocks does.
auto precedence_of(const Object* rule) {
  const int32_t type = rule_type(*rule);
  const Result<AddressPattern> address = AddressPattern::parse(rule->text(MQCACH_CONNECTION_NAME));
  return std::tuple(profile_specificity(rule->text(MQCACH_CHANNEL_NAME)), type == MQCAUT_SSLPEERMAP,
                    type != MQCAUT_ADDRESSMAP, peer_pattern_specificity(rule->text(MQCACH_SSL_PEER_NAME)),
                    peer_pattern_specificity(rule->text(MQCA_SSL_CERT_ISSUER_NAME)),
                    profile_specificity(rule->text(MQCA_REMOTE_Q_MGR_NAME)),
                    address.ok() ? address->specificity() : std::vector<int32_t>(), is_blocking_rule(*rule));
}

// The rules for this channel that `applies` accepts, the most specific first.
std::vector<const Object*> candidate_rules(const Catalog& catalog, std::string_view channel,
                                           const std::function<bool(const Object&)>& applies) {
  std::vector<const Object*> rules;
  if (!channel_rules_enabled(catalog)) return rules;
  for (const auto& [name, rule] : catalog.all(ObjectType::kChannelRule)) {
    if (channel_profile_matches(rule.text(MQCACH_CHANNEL_NAME), channel) && applies(rule))
      rules.push_back(&rule);
  }
  std::ranges::stable_sort(rules, std::greater<>(), precedence_of);
  return rules;
}

bool only_warns(const Object& rule) {
  return is_blocking_rule(rule) && rule.number(MQIACH_WARNING) == MQWARN_YES;
}

RuleMatch first_that_acts(const std::vector<const Object*>& rules) {
  const auto acting = std::ranges::find_if(rules, [](const Object* rule) { return !only_warns(*rule); });
  return {acting == rules.end() ? nullptr : *acting, {rules.begin(), acting}};
}

}  // namespace

bool channel_rules_enabled(const Catalog& catalog) {
  return catalog.queue_manager().number(MQIA_CHLAUTH_RECORDS) == MQCHLA_ENABLED;
}

bool is_blocking_rule(const Object& rule) {
  return rule_type(rule) == MQCAUT_BLOCKUSER || rule_type(rule) == MQCAUT_BLOCKADDR ||
         rule.number(MQIACH_USER_SOURCE) == MQUSRC_NOACCESS;
}

const std::vector<std::string>& blocked_list(const Object& rule) {
  static const std::vector<std::string> kNoEntries;
  const Selector selector =
      rule_type(rule) == MQCAUT_BLOCKUSER ? MQCACH_MCA_USER_ID_LIST : MQCACH_CONNECTION_NAME_LIST;
  const auto* list = std::get_if<std::vector<std::string>>(rule.find(selector));
  return list != nullptr ? *list : kNoEntries;
}

RuleMatch match_blocked_address(const Catalog& catalog, std::string_view address) {
  return first_that_acts(candidate_rules(catalog, "", [&](const Object& rule) {
    const auto covers = [&](const std::string& entry) {
      return address_matches(catalog, rule, entry, address);
    };
    return rule_type(rule) == MQCAUT_BLOCKADDR && std::ranges::any_of(blocked_list(rule), covers);
  }));
}

RuleMatch match_mapping(const Catalog& catalog, const ChannelCaller& caller) {
  return first_that_acts(candidate_rules(catalog, caller.channel, [&](const Object& rule) {
    return identity_matches(rule, caller) &&
           address_matches(catalog, rule, rule.text(MQCACH_CONNECTION_NAME), caller.address);
  }));
}

RuleMatch match_blocked_user(const Catalog& catalog, std::string_view channel, const Principal& principal) {
  const auto lists_principal = [&](const Object* rule) {
    return std::ranges::any_of(blocked_list(*rule), [&](const std::string& entry) {
      return entry == principal.user || (entry == kAnyAdministrator && is_administrator(catalog, principal));
    });
  };
  RuleMatch match = first_that_acts(candidate_rules(
      catalog, channel, [](const Object& rule) { return rule_type(rule) == MQCAUT_BLOCKUSER; }));
  if (match.rule != nullptr && !lists_principal(match.rule)) match.rule = nullptr;
  std::erase_if(match.warnings, std::not_fn(lists_principal));
  return match;
}

std::string describe_rule(const Object& rule) {
  const auto type = std::ranges::find(kChannelRuleTypes, rule_type(rule), &Word::value);
  std::string text = fmt::format("CHLAUTH({}) TYPE({})", quote_mqsc(rule.text(MQCACH_CHANNEL_NAME)),
                                 type != std::end(kChannelRuleTypes) ? type->name : "");
  for (const auto& [keyword, selector] : {std::pair{"SSLPEER", MQCACH_SSL_PEER_NAME},
                                          {"SSLCERTI", MQCA_SSL_CERT_ISSUER_NAME},
                                          {"CLNTUSER", MQCACH_CLIENT_USER_ID},
                                          {"QMNAME", MQCA_REMOTE_Q_MGR_NAME},
                                          {"ADDRESS", MQCACH_CONNECTION_NAME}}) {
    if (!rule.text(selector).empty())
      text += fmt::format(" {}({})", keyword, quote_mqsc(rule.text(selector)));
  }
  return text;
}

}  // namespace tenace
