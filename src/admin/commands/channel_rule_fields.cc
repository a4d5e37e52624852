#include "admin/commands/channel_rule_fields.h"

#include <algorithm>

#include "admin/mqsc/mqsc_values.h"
#include "auth/users.h"

namespace tenace::admin {
namespace {

using namespace rows;

constexpr Word kUserSources[] = {
    {"MAP", MQUSRC_MAP}, {"NOACCESS", MQUSRC_NOACCESS}, {"CHANNEL", MQUSRC_CHANNEL}};
constexpr Word kRuleDemands[] = {
    {"ASQMGR", MQCHK_AS_Q_MGR}, {"REQUIRED", MQCHK_REQUIRED}, {"REQDADM", MQCHK_REQUIRED_ADMIN}};
constexpr Word kRuleActions[] = {
    {"ADD", MQACT_ADD}, {"REPLACE", MQACT_REPLACE}, {"REMOVE", MQACT_REMOVE}, {"REMOVEALL", MQACT_REMOVEALL}};
constexpr Word kRuleMatches[] = {{"GENERIC", MQMATCH_GENERIC},
                                 {"RUNCHECK", MQMATCH_RUNCHECK},
                                 {"EXACT", MQMATCH_EXACT},
                                 {"ALL", MQMATCH_ALL}};

constexpr Row kRulePeer = text("SSLPEER", MQCACH_SSL_PEER_NAME, kAny, MQ_SSL_PEER_NAME_LENGTH);
constexpr Row kRuleIssuer = text("SSLCERTI", MQCA_SSL_CERT_ISSUER_NAME, kAny, MQ_SSL_PEER_NAME_LENGTH);
constexpr Row kRuleAddress = text("ADDRESS", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH);
constexpr Row kRulePartner = text("QMNAME", MQCA_REMOTE_Q_MGR_NAME, kAny, MQ_Q_MGR_NAME_LENGTH);
constexpr Row kRuleClient = text("CLNTUSER", MQCACH_CLIENT_USER_ID, kAny, MQ_CLIENT_USER_ID_LENGTH);

// What DISPLAY shows is this table without its last row, and what SET takes is this table without its first
// three.
constexpr Row kRuleRows[] = {
    text("CHLAUTH", MQCACH_CHANNEL_NAME, kAny, MQ_CHANNEL_NAME_LENGTH).is_name(),
    text("ALTDATE", MQCA_ALTERATION_DATE, kAny, MQ_DATE_LENGTH).read_only(),
    text("ALTTIME", MQCA_ALTERATION_TIME, kAny, MQ_TIME_LENGTH).read_only(),
    choice("TYPE", MQIACF_CHLAUTH_TYPE, kAny, std::span(kChannelRuleTypes).subspan(1)),
    text("DESCR", MQCA_CHLAUTH_DESC, kAny, MQ_CHLAUTH_DESC_LENGTH),
    text("CUSTOM", MQCA_CUSTOM, kAny, MQ_CUSTOM_LENGTH),
    kRulePeer,
    kRuleIssuer,
    kRuleAddress,
    kRulePartner,
    kRuleClient,
    text("ADDRLIST", MQCACH_CONNECTION_NAME_LIST, kAny, MQ_CONN_NAME_LENGTH).list_of(kMaxBlockedEntries),
    text("USERLIST", MQCACH_MCA_USER_ID_LIST, kAny, kMaxUserNameBytes).list_of(kMaxBlockedEntries),
    text("MCAUSER", MQCACH_MCA_USER_ID, kAny, kMaxUserNameBytes),
    choice("USERSRC", MQIACH_USER_SOURCE, kAny, kUserSources),
    choice("CHCKCLNT", MQIA_CHECK_CLIENT_BINDING, kAny, kRuleDemands),
    choice("WARN", MQIACH_WARNING, kAny, kNoYes),
    choice("ACTION", MQIACF_ACTION, kAny, kRuleActions),
};
constexpr Row kRuleQuestions[] = {choice("TYPE", MQIACF_CHLAUTH_TYPE, kAny, kChannelRuleTypes),
                                  choice("MATCH", MQIACH_MATCH, kAny, kRuleMatches),
                                  kRulePeer,
                                  kRuleIssuer,
                                  kRuleAddress,
                                  kRulePartner,
                                  kRuleClient};

}  // namespace

std::span<const Row> channel_rule_fields() { return std::span(kRuleRows).first(std::size(kRuleRows) - 1); }
std::span<const Row> channel_rule_settings() { return std::span(kRuleRows).subspan(3); }
std::span<const Row> channel_rule_questions() { return kRuleQuestions; }

Selector matching_attribute(int32_t type) {
  switch (type) {
    case MQCAUT_BLOCKUSER:
      return MQCACH_MCA_USER_ID_LIST;
    case MQCAUT_BLOCKADDR:
      return MQCACH_CONNECTION_NAME_LIST;
    case MQCAUT_SSLPEERMAP:
      return MQCACH_SSL_PEER_NAME;
    case MQCAUT_USERMAP:
      return MQCACH_CLIENT_USER_ID;
    case MQCAUT_QMGRMAP:
      return MQCA_REMOTE_Q_MGR_NAME;
    default:
      return MQCACH_CONNECTION_NAME;
  }
}

bool is_list_rule(int32_t type) { return type == MQCAUT_BLOCKUSER || type == MQCAUT_BLOCKADDR; }

bool rule_has(const Object& rule, Selector selector) {
  const int32_t type = rule.number(MQIACF_CHLAUTH_TYPE);
  switch (selector) {
    case MQCACH_MCA_USER_ID_LIST:
    case MQCACH_CONNECTION_NAME_LIST:
    case MQCACH_SSL_PEER_NAME:
    case MQCACH_CLIENT_USER_ID:
    case MQCA_REMOTE_Q_MGR_NAME:
      return selector == matching_attribute(type);
    case MQCA_SSL_CERT_ISSUER_NAME:
      return type == MQCAUT_SSLPEERMAP;
    case MQCACH_CONNECTION_NAME:
    case MQIACH_USER_SOURCE:
      return !is_list_rule(type);
    case MQCACH_MCA_USER_ID:
      return !is_list_rule(type) && rule.number(MQIACH_USER_SOURCE) == MQUSRC_MAP;
    case MQIA_CHECK_CLIENT_BINDING:
      return !is_blocking_rule(rule) && type != MQCAUT_QMGRMAP;
    case MQIACH_WARNING:
      return is_blocking_rule(rule);
    default:
      return true;
  }
}

// The dates come last.
Record describe_channel_rule(const Object& rule) {
  Record record;
  for (const Attribute& field : channel_rule_fields()) {
    if (rule_has(rule, field.selector))
      record.push_back(
          {&field, rule.find(field.selector) ? *rule.find(field.selector) : field.default_value()});
  }
  std::ranges::stable_partition(
      record, [](const Parameter& field) { return field.attribute->role != Role::kReadOnly; });
  return record;
}

Error no_such_rule() { return {MQRCCF_CHLAUTH_NOT_FOUND, "Channel authentication record not found."}; }

std::vector<AccessLine> channel_rule_lines(const Catalog& catalog) {
  std::vector<AccessLine> lines;
  for (const auto& [name, rule] : catalog.all(ObjectType::kChannelRule)) {
    const std::string& profile = rule.text(MQCACH_CHANNEL_NAME);
    AccessLine& line = lines.emplace_back(AccessLine{profile, "SET CHLAUTH(" + quote_mqsc(profile) + ")"});
    for (const Parameter& field : describe_channel_rule(rule)) {
      if (field.attribute->role == Role::kSettable) line.items.push_back(script_form(field));
    }
    line.items.emplace_back("ACTION(REPLACE)");
  }
  return lines;
}

}  // namespace tenace::admin
