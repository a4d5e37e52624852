// SET CHLAUTH.
#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/channel_rule_fields.h"
#include "admin/handlers.h"
#include "auth/address_pattern.h"
#include "auth/rights.h"
#include "base/peer_name.h"
#include "catalog/channel_rule.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

// The rule that the command describes. It refuses an attribute that would have no effect.
Result<Object> rule_from(const Command& command) {
  std::string plain = command.name;
  std::ranges::replace(plain, '*', 'X');
  if (!is_object_name(plain, MQ_CHANNEL_NAME_LENGTH)) {
    return Error{MQRCCF_CHLAUTH_NAME_ERROR,
                 "A channel profile has 1 to 20 characters from A-Z a-z 0-9 . / _ % *"};
  }
  if (command.number(MQIACF_CHLAUTH_TYPE) == MQCAUT_ALL)
    return Error{MQRCCF_CHLAUTH_TYPE_ERROR, "TYPE is required."};
  std::vector<std::pair<Selector, Value>> values = {{MQCACH_CHANNEL_NAME, command.name}};
  std::vector<const Attribute*> given;
  for (const Parameter& option : command.options) {
    const Selector selector = option.attribute->selector;
    const bool is_default =
        selector != MQIACF_CHLAUTH_TYPE && option.value == option.attribute->default_value();
    if (selector == MQIACF_ACTION || is_default) continue;
    values.emplace_back(selector, option.value);
    given.push_back(option.attribute);
  }
  Object rule = make_channel_rule(values);
  for (const Attribute* attribute : given) {
    if (rule_has(rule, attribute->selector)) continue;
    return Error{MQRCCF_WRONG_CHLAUTH_TYPE,
                 fmt::format("{} does not go with this TYPE and USERSRC.", attribute->name)};
  }
  return rule;
}

Status check_rule(const Object& rule, int32_t action, std::vector<Note>& warnings) {
  const int32_t type = rule.number(MQIACF_CHLAUTH_TYPE);
  const Selector matching = matching_attribute(type);
  if (!rule.find(matching) && !(is_list_rule(type) && action == MQACT_REPLACE)) {
    const auto settings = channel_rule_settings();
    return Error{MQRCCF_PARM_MISSING,
                 fmt::format("This TYPE needs {}.",
                             std::ranges::find(settings, matching, &Attribute::selector)->name)};
  }
  if (action == MQACT_REMOVE) return {};
  if (type == MQCAUT_BLOCKADDR && rule.text(MQCACH_CHANNEL_NAME) != "*") {
    return Error{MQRCCF_CHLAUTH_NAME_ERROR,
                 "TYPE(BLOCKADDR) acts before a channel is named, so its profile must be '*'."};
  }
  if (rule_has(rule, MQCACH_MCA_USER_ID) && rule.text(MQCACH_MCA_USER_ID).empty()) {
    return Error{MQRCCF_CHLAUTH_USERSRC_ERROR,
                 "USERSRC(MAP), the default, needs MCAUSER. USERSRC(CHANNEL) admits without mapping."};
  }
  for (const Selector name : {MQCACH_SSL_PEER_NAME, MQCA_SSL_CERT_ISSUER_NAME}) {
    if (!rule.text(name).empty()) TENACE_TRY(check_peer_pattern(rule.text(name)));
  }
  for (const std::string& address :
       type == MQCAUT_BLOCKADDR ? blocked_list(rule) : std::vector{rule.text(MQCACH_CONNECTION_NAME)}) {
    TENACE_ASSIGN(const AddressPattern pattern, AddressPattern::parse(address));
    if (!pattern.needs_lookup()) continue;
    if (type == MQCAUT_BLOCKADDR)
      return Error{MQRCCF_IPADDR_ERROR, "ADDRLIST takes addresses, not host names."};
    warnings.push_back(
        {"TEN3002W", fmt::format("Tenace does not look host names up, so this rule {}. Use an address.",
                                 is_blocking_rule(rule) ? "blocks every address" : "admits nobody")});
  }
  return {};
}

// ADD and REMOVE change single entries of a BLOCKUSER or BLOCKADDR rule.
Result<Object> change_list(const Object& before, const Object& change, int32_t action) {
  std::vector<std::string> list = blocked_list(before);
  for (const std::string& entry : blocked_list(change)) {
    const bool was_there = std::erase(list, entry) > 0;
    if (action == MQACT_ADD) list.push_back(entry);
    if (action == MQACT_REMOVE && !was_there) return no_such_rule();
  }
  if (std::cmp_greater(list.size(), kMaxBlockedEntries)) {
    return Error{MQRCCF_CHLAUTH_MAX_EXCEEDED,
                 fmt::format("A rule lists at most {} entries.", kMaxBlockedEntries)};
  }
  Object after = before;
  if (action == MQACT_ADD) {
    for (const auto& [selector, value] : change.changed_values()) after.set(selector, value);
  }
  after.set(matching_attribute(before.number(MQIACF_CHLAUTH_TYPE)), std::move(list));
  return after;
}

Status remove_all_rules_like(Engine& engine, const Object& example) {
  std::vector<std::string> names;
  for (const auto& [name, rule] : engine.catalog().all(ObjectType::kChannelRule)) {
    if (rule.text(MQCACH_CHANNEL_NAME) == example.text(MQCACH_CHANNEL_NAME) &&
        rule.number(MQIACF_CHLAUTH_TYPE) == example.number(MQIACF_CHLAUTH_TYPE)) {
      names.push_back(name);
    }
  }
  for (const std::string& name : names) TENACE_TRY(engine.remove(ObjectType::kChannelRule, name));
  return {};
}

Status store_rule(const QueueManager& manager, Object rule, int32_t action) {
  Engine& engine = manager.engine;
  const Object* before = engine.catalog().find(ObjectType::kChannelRule, rule.name());
  const bool is_list = is_list_rule(rule.number(MQIACF_CHLAUTH_TYPE));
  if (!before && action == MQACT_REMOVE) return no_such_rule();
  if (before && action == MQACT_ADD && !is_list) {
    return Error{MQRCCF_CHLAUTH_ALREADY_EXISTS,
                 "Channel authentication record already exists. ACTION(REPLACE) replaces it."};
  }
  if (before && is_list && action != MQACT_REPLACE) {
    TENACE_ASSIGN(rule, change_list(*before, rule, action));
  }
  if (is_list ? blocked_list(rule).empty() : action == MQACT_REMOVE) {
    return before ? engine.remove(ObjectType::kChannelRule, rule.name()) : Status();
  }
  if (!before && engine.catalog().all(ObjectType::kChannelRule).size() >= kMaxChannelRules) {
    return Error{MQRCCF_CHLAUTH_MAX_EXCEEDED, fmt::format("There are already {} rules.", kMaxChannelRules)};
  }
  rule.set(MQCA_ALTERATION_DATE, format_utc(manager.clock.wall_ms(), "%Y-%m-%d"));
  rule.set(MQCA_ALTERATION_TIME, format_utc(manager.clock.wall_ms(), "%H.%M.%S"));
  return engine.define(std::move(rule));
}

}  // namespace

Result<Reply> set_channel_rule(const Request& request) {
  TENACE_TRY(authorize(request, ObjectType::kChannelRule, request.command.name, kChangeRight));
  TENACE_ASSIGN(Object rule, rule_from(request.command));
  const int32_t action = request.command.number(MQIACF_ACTION, MQACT_ADD);
  Reply reply;
  if (action == MQACT_REMOVEALL) {
    TENACE_TRY(remove_all_rules_like(request.manager.engine, rule));
    return reply;
  }
  TENACE_TRY(check_rule(rule, action, reply.warnings));
  TENACE_TRY(store_rule(request.manager, std::move(rule), action));
  if (!channel_rules_enabled(request.manager.engine.catalog())) {
    reply.warnings.push_back(
        {"TEN3001W", "No rule has any effect while the queue manager has CHLAUTH(DISABLED)."});
  }
  return reply;
}

}  // namespace tenace::admin
