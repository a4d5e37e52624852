#include "catalog/kinds.h"

namespace tenace {
namespace {

constexpr std::string_view kNoRevocation = "Tenace takes revocation lists only from the key repository";

constexpr Kind kKindTable[] = {
    {kinds::kQmgr, ObjectType::kQueueManager, 0, "QMGR"},
    {kinds::kQlocal, ObjectType::kQueue, MQQT_LOCAL, "QLOCAL", "", "SYSTEM.DEFAULT.LOCAL.QUEUE"},
    {kinds::kQmodel, ObjectType::kQueue, MQQT_MODEL, "QMODEL", "", "SYSTEM.DEFAULT.MODEL.QUEUE"},
    {kinds::kQalias, ObjectType::kQueue, MQQT_ALIAS, "QALIAS", "", "SYSTEM.DEFAULT.ALIAS.QUEUE"},
    {kinds::kQremote, ObjectType::kQueue, MQQT_REMOTE, "QREMOTE", "", "SYSTEM.DEFAULT.REMOTE.QUEUE"},
    {kinds::kSdr, ObjectType::kChannel, MQCHT_SENDER, "CHANNEL", "SDR", "SYSTEM.DEF.SENDER"},
    {kinds::kSvr, ObjectType::kChannel, MQCHT_SERVER, "CHANNEL", "SVR", "SYSTEM.DEF.SERVER"},
    {kinds::kRcvr, ObjectType::kChannel, MQCHT_RECEIVER, "CHANNEL", "RCVR", "SYSTEM.DEF.RECEIVER"},
    {kinds::kRqstr, ObjectType::kChannel, MQCHT_REQUESTER, "CHANNEL", "RQSTR", "SYSTEM.DEF.REQUESTER"},
    {kinds::kSvrconn, ObjectType::kChannel, MQCHT_SVRCONN, "CHANNEL", "SVRCONN", "SYSTEM.DEF.SVRCONN"},
    {kinds::kClntconn, ObjectType::kClientChannel, MQCHT_CLNTCONN, "CHANNEL", "CLNTCONN",
     "SYSTEM.DEF.CLNTCONN", "a queue manager writes no channel table; runmqsc -n does"},
    {kinds::kClussdr, ObjectType::kChannel, MQCHT_CLUSSDR, "CHANNEL", "CLUSSDR", "SYSTEM.DEF.CLUSSDR"},
    {kinds::kClusrcvr, ObjectType::kChannel, MQCHT_CLUSRCVR, "CHANNEL", "CLUSRCVR", "SYSTEM.DEF.CLUSRCVR"},
    {kinds::kAmqp, ObjectType::kChannel, MQCHT_AMQP, "CHANNEL", "AMQP", "SYSTEM.DEF.AMQP",
     "Tenace does not speak AMQP"},
    {kinds::kListener, ObjectType::kListener, 0, "LISTENER", "", "SYSTEM.DEFAULT.LISTENER.TCP"},
    {kinds::kTopic, ObjectType::kTopic, 0, "TOPIC", "", "SYSTEM.DEFAULT.TOPIC"},
    {kinds::kSub, ObjectType::kSubscription, 0, "SUB", "", "SYSTEM.DEFAULT.SUB"},
    {kinds::kNamelist, ObjectType::kNamelist, 0, "NAMELIST", "", "SYSTEM.DEFAULT.NAMELIST"},
    {kinds::kProcess, ObjectType::kProcess, 0, "PROCESS", "", "SYSTEM.DEFAULT.PROCESS"},
    {kinds::kService, ObjectType::kService, 0, "SERVICE", "", "SYSTEM.DEFAULT.SERVICE"},
    {kinds::kIdpwos, ObjectType::kAuthInfo, MQAIT_IDPW_OS, "AUTHINFO", "IDPWOS",
     "SYSTEM.DEFAULT.AUTHINFO.IDPWOS"},
    {kinds::kIdpwldap, ObjectType::kAuthInfo, MQAIT_IDPW_LDAP, "AUTHINFO", "IDPWLDAP",
     "SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP",
     "Tenace has no LDAP, and refuses connections while CONNAUTH names such an object"},
    {kinds::kCrlldap, ObjectType::kAuthInfo, MQAIT_CRL_LDAP, "AUTHINFO", "CRLLDAP",
     "SYSTEM.DEFAULT.AUTHINFO.CRLLDAP", kNoRevocation},
    {kinds::kOcsp, ObjectType::kAuthInfo, MQAIT_OCSP, "AUTHINFO", "OCSP", "SYSTEM.DEFAULT.AUTHINFO.OCSP",
     kNoRevocation},
    {kinds::kComminfo, ObjectType::kCommInfo, 0, "COMMINFO", "", "SYSTEM.DEFAULT.COMMINFO.MULTICAST",
     "Tenace has no multicast"},
    {kinds::kPolicy, ObjectType::kPolicy, 0, "POLICY"},
    {kinds::kChlauth, ObjectType::kChannelRule, 0, "CHLAUTH"},
    {kinds::kAuthrec, ObjectType::kAuthorityRecord, 0, "AUTHREC"},
    {kinds::kUser, ObjectType::kUser, 0, "USER"},
};

}  // namespace

std::span<const Kind> all_kinds() { return kKindTable; }

const Kind* find_kind(ObjectType type, int32_t subtype) {
  for (const Kind& kind : kKindTable) {
    if (kind.type == type && kind.subtype == subtype) return &kind;
  }
  return nullptr;
}

}  // namespace tenace
