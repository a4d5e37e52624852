#include "auth/entry.h"

#include <fmt/core.h>

#include "auth/authority.h"
#include "base/text.h"

namespace tenace {
namespace {

EntryVerdict refused(EntryVerdict verdict, std::string_view id, std::string text) {
  verdict.refusal = {id, std::move(text)};
  return verdict;
}

EntryVerdict verdict_with_warnings(const RuleMatch& match) {
  EntryVerdict verdict;
  for (const Object* rule : match.warnings) {
    verdict.warnings.push_back(
        {"AMQ9787", describe_rule(*rule) + " would have blocked it, but says WARN(YES)"});
  }
  return verdict;
}

std::string rule_that_admits(const ChannelCaller& caller) {
  std::string match = "TYPE(ADDRESSMAP)";
  if (!caller.queue_manager.empty())
    match = fmt::format("TYPE(QMGRMAP) QMNAME({})", quote_mqsc(caller.queue_manager));
  return fmt::format("SET CHLAUTH({}) {} ADDRESS({}) USERSRC(CHANNEL) ACTION(REPLACE)",
                     quote_mqsc(caller.channel), match, quote_mqsc(caller.address));
}

// Applies the mapping rules, and leaves in `user` the mapped one or the channel's MCAUSER.
EntryVerdict apply_mapping(const Catalog& catalog, const ChannelCaller& caller, const RuleMatch& match) {
  EntryVerdict verdict = verdict_with_warnings(match);
  if (match.rule != nullptr && is_blocking_rule(*match.rule)) {
    const Object& rule = *match.rule;
    // Only a rule that outranks the blocking one would help.
    const bool can_outrank = rule.text(MQCACH_CHANNEL_NAME) != caller.channel ||
                             rule.number(MQIACF_CHLAUTH_TYPE) == MQCAUT_ADDRESSMAP;
    return refused(std::move(verdict), "AMQ9777",
                   fmt::format("{} says USERSRC(NOACCESS). To admit it: {}", describe_rule(rule),
                               can_outrank ? rule_that_admits(caller)
                                           : "SET " + describe_rule(rule) + " ACTION(REMOVE)"));
  }
  const Object* channel = catalog.find(ObjectType::kChannel, caller.channel);
  if (channel != nullptr) verdict.user = channel->text(MQCACH_MCA_USER_ID);
  if (match.rule != nullptr && match.rule->number(MQIACH_USER_SOURCE) == MQUSRC_MAP) {
    verdict.user = match.rule->text(MQCACH_MCA_USER_ID);
  }
  return verdict;
}

}  // namespace

bool trusts_every_peer(const Catalog& catalog) {
  return !channel_rules_enabled(catalog) && catalog.queue_manager().text(MQCA_CONN_AUTH).empty();
}

Result<PasswordPolicy> password_policy(const Catalog& catalog, bool local) {
  const std::string& name = catalog.queue_manager().text(MQCA_CONN_AUTH);
  if (name.empty()) return PasswordPolicy{};
  const Object* settings = catalog.find(ObjectType::kAuthInfo, name);
  if (settings == nullptr || settings->subtype() != MQAIT_IDPW_OS) {
    return Error{
        MQRC_NOT_AUTHORIZED,
        fmt::format("CONNAUTH names {}, which {}. To check passwords against the queue manager's own "
                    "users: ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)",
                    name,
                    settings == nullptr ? "is not defined"
                                        : "is not AUTHTYPE(IDPWOS), the only type that Tenace can enforce")};
  }
  return PasswordPolicy{settings->number(local ? MQIA_CHECK_LOCAL_BINDING : MQIA_CHECK_CLIENT_BINDING),
                        settings->number(MQIA_ADOPT_CONTEXT) == MQADPCTX_YES,
                        int64_t{settings->number(MQIA_AUTHENTICATION_FAIL_DELAY)} * 1000};
}

EntryVerdict judge_address(const Catalog& catalog, const std::string& address) {
  const RuleMatch match = match_blocked_address(catalog, address);
  if (match.rule == nullptr) return verdict_with_warnings(match);
  return refused({}, "AMQ9776",
                 fmt::format("{0} lists its address. To admit it: SET {0} ADDRLIST(entry) ACTION(REMOVE)",
                             describe_rule(*match.rule)));
}

std::optional<EntryNotice> refuse_clear_password(const Catalog& catalog, const std::string& channel) {
  const Object* definition = catalog.find(ObjectType::kChannel, channel);
  const int32_t setting = definition != nullptr ? definition->number(kClearPasswords) : kClearNever;
  const bool is_for_developers = channel == kDeveloperAppChannel || channel == kDeveloperAdminChannel;
  if (setting == kClearAlways || (setting == kClearOnDeveloperChannels && is_for_developers))
    return std::nullopt;
  return EntryNotice{
      "TEN7005",
      fmt::format(
          "its password or token crossed the network in clear text, so consider changing it. Use TLS on "
          "the channel (SSLCIPH) and in the client. Or, on a network that you trust, to admit "
          "it: ALTER CHANNEL({}) CHLTYPE(SVRCONN) CLEARPWD(YES)",
          quote_mqsc(channel))};
}

EntryVerdict choose_client_user(const Catalog& catalog, ChannelCaller caller, const PasswordPolicy& policy,
                                const std::optional<std::string>& verified_user) {
  const bool adopted = verified_user && policy.adopt;
  if (adopted) caller.user = *verified_user;
  const RuleMatch match = match_mapping(catalog, caller);
  EntryVerdict verdict = apply_mapping(catalog, caller, match);
  if (verdict.refusal) return verdict;

  verdict.demand = policy.demand;
  const int32_t rule_demand =
      match.rule != nullptr ? match.rule->number(MQIA_CHECK_CLIENT_BINDING) : MQCHK_AS_Q_MGR;
  if (rule_demand != MQCHK_AS_Q_MGR && policy.demand == MQCHK_NONE) {
    return refused(std::move(verdict), "AMQ9793",
                   describe_rule(*match.rule) +
                       " asks for a password, but none is checked. To check them, name an "
                       "AUTHINFO with CHCKCLNT(OPTIONAL) in the queue manager's CONNAUTH");
  }
  if (rule_demand != MQCHK_AS_Q_MGR && policy.demand != MQCHK_REQUIRED) verdict.demand = rule_demand;

  const bool mapped = match.rule != nullptr && match.rule->number(MQIACH_USER_SOURCE) == MQUSRC_MAP;
  if (mapped || (!adopted && !verdict.user.empty())) return verdict;
  verdict.user = caller.user;
  if (verified_user == caller.user) return verdict;
  if (!trusts_every_peer(catalog)) {
    return refused(
        std::move(verdict), "AMQ9557",
        fmt::format("it only asserts the user {}, and that grants nothing. To admit it, have it send "
                    "the password of a user from 'tenace user add' (CONNAUTH must check it, with "
                    "ADOPTCTX(YES)), or: ALTER CHANNEL({}) CHLTYPE(SVRCONN) MCAUSER('user')",
                    quote_mqsc(caller.user), quote_mqsc(caller.channel)));
  }
  if (verdict.user.empty()) verdict.user = kAdministrators;  // As in IBM MQ.
  return verdict;
}

EntryVerdict judge_principal(const Catalog& catalog, const std::string& channel, const Principal& principal,
                             int32_t demand, bool has_password) {
  const RuleMatch match = channel.empty() ? RuleMatch() : match_blocked_user(catalog, channel, principal);
  EntryVerdict verdict = verdict_with_warnings(match);
  const std::string user = quote_mqsc(principal.user);
  if (match.rule != nullptr) {
    return refused(
        std::move(verdict), "AMQ9776",
        fmt::format("{} blocks the user {}{}. To admit it: SET CHLAUTH({}) TYPE(BLOCKUSER) "
                    "USERLIST('nobody') ACTION(REPLACE)",
                    describe_rule(*match.rule), user,
                    is_administrator(catalog, principal) ? ", an administrator" : "", quote_mqsc(channel)));
  }
  const bool needs_password =
      demand == MQCHK_REQUIRED || (demand == MQCHK_REQUIRED_ADMIN && is_administrator(catalog, principal));
  if (has_password || !needs_password) return verdict;
  return refused(
      std::move(verdict), "AMQ5540",
      fmt::format("it sent no password, and {}({}) asks for one from the user {}. Send one in an MQCSP; "
                  "'tenace user add' sets it",
                  channel.empty() ? "CHCKLOCL" : "CHCKCLNT",
                  demand == MQCHK_REQUIRED ? "REQUIRED" : "REQDADM", user));
}

EntryVerdict judge_partner(const Catalog& catalog, const ChannelCaller& caller) {
  const RuleMatch match = match_mapping(catalog, caller);
  EntryVerdict verdict = apply_mapping(catalog, caller, match);
  if (verdict.refusal || match.rule != nullptr || !caller.subject.empty() || trusts_every_peer(catalog))
    return verdict;
  return refused(std::move(verdict), "AMQ9777",
                 fmt::format("it showed no certificate, and no CHLAUTH rule admits it. To admit it: {}{}",
                             channel_rules_enabled(catalog) ? "" : "ALTER QMGR CHLAUTH(ENABLED), and ",
                             rule_that_admits(caller)));
}

}  // namespace tenace
