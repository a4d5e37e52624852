#include "catalog/channel_rule.h"

namespace tenace {

Object make_channel_rule(const std::vector<std::pair<Selector, Value>>& values) {
  Object draft(ObjectType::kChannelRule, 0, "");
  draft.set(MQIA_CHECK_CLIENT_BINDING, MQCHK_AS_Q_MGR);
  for (const auto& [selector, value] : values) draft.set(selector, value);
  std::string name =
      draft.text(MQCACH_CHANNEL_NAME) + " " + std::to_string(draft.number(MQIACF_CHLAUTH_TYPE));
  for (const Selector part : {MQCACH_SSL_PEER_NAME, MQCA_SSL_CERT_ISSUER_NAME, MQCACH_CLIENT_USER_ID,
                              MQCA_REMOTE_Q_MGR_NAME, MQCACH_CONNECTION_NAME}) {
    name += " " + std::to_string(draft.text(part).size()) + ":" + draft.text(part);
  }
  return draft.copy_as(0, std::move(name));
}

std::vector<Object> default_channel_rules() {
  const auto for_every_address = [](const char* profile, int32_t source, const char* description) {
    return make_channel_rule({{MQCACH_CHANNEL_NAME, profile},
                              {MQIACF_CHLAUTH_TYPE, MQCAUT_ADDRESSMAP},
                              {MQCACH_CONNECTION_NAME, "*"},
                              {MQIACH_USER_SOURCE, source},
                              {MQCA_CHLAUTH_DESC, description}});
  };
  return {
      for_every_address("SYSTEM.ADMIN.SVRCONN", MQUSRC_CHANNEL, "Default rule: open to administration tools"),
      for_every_address("SYSTEM.*", MQUSRC_NOACCESS, "Default rule: SYSTEM channels are closed"),
      make_channel_rule({{MQCACH_CHANNEL_NAME, "*"},
                         {MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKUSER},
                         {MQCACH_MCA_USER_ID_LIST, std::vector<std::string>{"*MQADMIN"}},
                         {MQCA_CHLAUTH_DESC, "Default rule: no administrator over a client channel"}})};
}

}  // namespace tenace
