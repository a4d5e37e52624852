#include "catalog/attribute_rows.h"

namespace tenace::rows {
namespace {

constexpr int32_t kLongText = 10240;

constexpr Word kTopicExpiryCap[] = {{"ASPARENT", MQCEX_AS_PARENT}, {"NOLIMIT", MQCEX_NOLIMIT}};
constexpr Word kClusterRoutes[] = {{"DIRECT", MQCLROUTE_DIRECT}, {"TOPICHOST", MQCLROUTE_TOPIC_HOST}};
constexpr Word kTopicResponse[] = {
    {"ASPARENT", MQPRT_RESPONSE_AS_PARENT}, {"SYNC", MQPRT_SYNC_RESPONSE}, {"ASYNC", MQPRT_ASYNC_RESPONSE}};
constexpr Word kParentPriority[] = {{"ASPARENT", MQPRI_PRIORITY_AS_PARENT}};
constexpr Word kTopicPersistence[] = {
    {"ASPARENT", MQPER_PERSISTENCE_AS_PARENT}, {"NO", MQPER_NOT_PERSISTENT}, {"YES", MQPER_PERSISTENT}};
constexpr Word kDurableAllowed[] = {
    {"ASPARENT", MQSUB_DURABLE_AS_PARENT}, {"YES", MQSUB_DURABLE_ALLOWED}, {"NO", MQSUB_DURABLE_INHIBITED}};
constexpr Word kMulticast[] = {{"ASPARENT", MQMC_AS_PARENT},
                               {"ENABLED", MQMC_ENABLED},
                               {"DISABLED", MQMC_DISABLED},
                               {"ONLY", MQMC_ONLY}};
constexpr Word kDeliverTo[] = {{"ASPARENT", MQDLV_AS_PARENT},
                               {"ALL", MQDLV_ALL},
                               {"ALLDUR", MQDLV_ALL_DUR},
                               {"ALLAVAIL", MQDLV_ALL_AVAIL}};
constexpr Word kProxies[] = {{"FIRSTUSE", MQTA_PROXY_SUB_FIRSTUSE}, {"FORCE", MQTA_PROXY_SUB_FORCE}};
constexpr Word kTopicInhibit[] = {
    {"ASPARENT", MQTA_PUB_AS_PARENT}, {"ENABLED", MQTA_PUB_ALLOWED}, {"DISABLED", MQTA_PUB_INHIBITED}};
constexpr Word kTopicScope[] = {
    {"ASPARENT", MQSCOPE_AS_PARENT}, {"QMGR", MQSCOPE_QMGR}, {"ALL", MQSCOPE_ALL}};
constexpr Word kTopicTypes[] = {{"LOCAL", MQTOPT_LOCAL}};
constexpr Word kTopicDeadLetters[] = {
    {"ASPARENT", MQUSEDLQ_AS_PARENT}, {"YES", MQUSEDLQ_YES}, {"NO", MQUSEDLQ_NO}};
constexpr Word kWildcards[] = {{"PASSTHRU", MQTA_PASSTHRU}, {"BLOCK", MQTA_BLOCK}};
constexpr Word kTopicTracePropagation[] = {{"ASPARENT", MQOTEL_PCTL_AS_PARENT},
                                           {"QMGR", MQOTEL_PCTL_QMGR},
                                           {"MANUAL", MQOTEL_PCTL_MANUAL},
                                           {"AUTO", MQOTEL_PCTL_AUTO}};
constexpr Word kTopicTracing[] = {{"ASPARENT", MQOTEL_TRACE_AS_PARENT},
                                  {"QMGR", MQOTEL_TRACE_QMGR},
                                  {"OFF", MQOTEL_TRACE_OFF},
                                  {"ON", MQOTEL_TRACE_ON}};

constexpr Word kDestinationClass[] = {{"PROVIDED", MQDC_PROVIDED}, {"MANAGED", MQDC_MANAGED}};
constexpr Word kDurability[] = {{"YES", MQSUB_DURABLE_YES}, {"NO", MQSUB_DURABLE_NO}};
constexpr Word kNeverExpires[] = {{"UNLIMITED", MQEI_UNLIMITED}};
constexpr Word kPubSubProperties[] = {{"MSGPROP", MQPSPROP_MSGPROP},
                                      {"NONE", MQPSPROP_NONE},
                                      {"COMPAT", MQPSPROP_COMPAT},
                                      {"RFH2", MQPSPROP_RFH2}};
constexpr Word kPublishedPriority[] = {{"ASPUB", MQPRI_PRIORITY_AS_PUBLISHED},
                                       {"ASQDEF", MQPRI_PRIORITY_AS_Q_DEF}};
constexpr Word kRequestOnly[] = {{"NO", MQRU_PUBLISH_ALL}, {"YES", MQRU_PUBLISH_ON_REQUEST}};
constexpr Word kSubscriptionScope[] = {{"ALL", MQTSCOPE_ALL}, {"QMGR", MQTSCOPE_QMGR}};
constexpr Word kSubscriptionTypes[] = {
    {"ADMIN", MQSUBTYPE_ADMIN}, {"API", MQSUBTYPE_API}, {"PROXY", MQSUBTYPE_PROXY}};
constexpr Word kVariableUser[] = {{"ANY", MQVU_ANY_USER}, {"FIXED", MQVU_FIXED_USER}};
constexpr Word kWildcardSchema[] = {{"TOPIC", MQWS_TOPIC}, {"CHAR", MQWS_CHAR}};

constexpr Word kPublishedCharacterSet[] = {{"ASPUB", MQCCSI_AS_PUBLISHED}};
constexpr Word kMulticastEvents[] = {
    {"DISABLED", MQEVR_DISABLED}, {"ENABLED", MQEVR_ENABLED}, {"EXCEPTION", MQEVR_EXCEPTION}};
constexpr Word kEncodings[] = {{"ASPUB", MQENC_AS_PUBLISHED},
                               {"NORMAL", MQENC_NORMAL},
                               {"REVERSED", MQENC_REVERSED},
                               {"S390", MQENC_S390},
                               {"TNS", MQENC_TNS}};
constexpr Word kMulticastProperties[] = {{"ALL", MQMCP_ALL},
                                         {"REPLY", MQMCP_REPLY},
                                         {"USER", MQMCP_USER},
                                         {"NONE", MQMCP_NONE},
                                         {"COMPAT", MQMCP_COMPAT}};
constexpr Word kHistory[] = {{"NONE", MQNSH_NONE}, {"ALL", MQNSH_ALL}};
constexpr Word kCommunicationTypes[] = {{"MULTICAST", MQCIT_MULTICAST}};

constexpr Row kTopicRows[] = {
    object_name("TOPIC", MQCA_TOPIC_NAME, kTopic).is_name(),
    number("CAPEXPRY", MQIA_CAP_EXPIRY, kTopic, 1, kNineNines, MQCEX_AS_PARENT).or_words(kTopicExpiryCap),
    choice("CLROUTE", MQIA_CLUSTER_PUB_ROUTE, kTopic, kClusterRoutes),
    object_name("CLUSTER", MQCA_CLUSTER_NAME, kTopic),
    object_name("COMMINFO", MQCA_COMM_INFO_NAME, kTopic).no_effect(),
    choice("DEFPRESP", MQIA_DEF_PUT_RESPONSE_TYPE, kTopic, kTopicResponse),
    number("DEFPRTY", MQIA_DEF_PRIORITY, kTopic, 0, 9, MQPRI_PRIORITY_AS_PARENT).or_words(kParentPriority),
    choice("DEFPSIST", MQIA_TOPIC_DEF_PERSISTENCE, kTopic, kTopicPersistence),
    text("DESCR", MQCA_TOPIC_DESC, kTopic, 64),
    choice("DURSUB", MQIA_DURABLE_SUB, kTopic, kDurableAllowed),
    choice("MCAST", MQIA_MULTICAST, kTopic, kMulticast).no_effect(),
    object_name("MDURMDL", MQCA_MODEL_DURABLE_Q, kTopic),
    object_name("MNDURMDL", MQCA_MODEL_NON_DURABLE_Q, kTopic),
    choice("NPMSGDLV", MQIA_NPM_DELIVERY, kTopic, kDeliverTo),
    choice("OTELPCTL", MQIA_OTEL_PROPAGATION_CONTROL, kTopic, kTopicTracePropagation).no_effect(),
    choice("OTELTRAC", MQIA_OTEL_TRACE, kTopic, kTopicTracing).no_effect(),
    choice("PMSGDLV", MQIA_PM_DELIVERY, kTopic, kDeliverTo),
    choice("PROXYSUB", MQIA_PROXY_SUB, kTopic, kProxies),
    choice("PUB", MQIA_INHIBIT_PUB, kTopic, kTopicInhibit),
    choice("PUBSCOPE", MQIA_PUB_SCOPE, kTopic, kTopicScope),
    choice("SUB", MQIA_INHIBIT_SUB, kTopic, kTopicInhibit),
    choice("SUBSCOPE", MQIA_SUB_SCOPE, kTopic, kTopicScope),
    text("TOPICSTR", MQCA_TOPIC_STRING, kTopic | kSub, kLongText).variable(),
    choice("TYPE", MQIA_TOPIC_TYPE, kTopic, kTopicTypes),
    choice("USEDLQ", MQIA_USE_DEAD_LETTER_Q, kTopic, kTopicDeadLetters),
    choice("WILDCARD", MQIA_WILDCARD_OPERATION, kTopic, kWildcards),

    text("SUB", MQCACF_SUB_NAME, kSub, kLongText).variable().is_name(),
    object_name("DEST", MQCACF_DESTINATION, kSub),
    choice("DESTCLAS", MQIACF_DESTINATION_CLASS, kSub, kDestinationClass),
    bytes("DESTCORL", MQBACF_DESTINATION_CORREL_ID, kSub, MQ_CORREL_ID_LENGTH),
    object_name("DESTQMGR", MQCACF_DESTINATION_Q_MGR, kSub),
    choice("DURABLE", MQIACF_DURABLE_SUBSCRIPTION, kSub, kDurability).read_only(),
    count("EXPIRY", MQIACF_EXPIRY, kSub, MQEI_UNLIMITED).or_words(kNeverExpires),
    choice("PSPROP", MQIACF_PUBSUB_PROPERTIES, kSub, kPubSubProperties),
    bytes("PUBACCT", MQBACF_ACCOUNTING_TOKEN, kSub, MQ_ACCOUNTING_TOKEN_LENGTH),
    text("PUBAPPID", MQCACF_APPL_IDENTITY_DATA, kSub, 32),
    number("PUBPRTY", MQIACF_PUB_PRIORITY, kSub, 0, 9, MQPRI_PRIORITY_AS_PUBLISHED)
        .or_words(kPublishedPriority),
    choice("REQONLY", MQIACF_REQUEST_ONLY, kSub, kRequestOnly),
    text("SELECTOR", MQCACF_SUB_SELECTOR, kSub, kLongText).variable(),
    bytes("SUBID", MQBACF_SUB_ID, kSub, MQ_CORREL_ID_LENGTH).read_only(),
    number("SUBLEVEL", MQIACF_SUB_LEVEL, kSub, 0, 9, 1),
    choice("SUBSCOPE", MQIACF_SUBSCRIPTION_SCOPE, kSub, kSubscriptionScope),
    choice("SUBTYPE", MQIACF_SUB_TYPE, kSub, kSubscriptionTypes).read_only(),
    text("SUBUSER", MQCACF_SUB_USER_ID, kSub, 64),
    object_name("TOPICOBJ", MQCA_TOPIC_NAME, kSub),
    text("USERDATA", MQCACF_SUB_USER_DATA, kSub, kLongText).variable(),
    choice("VARUSER", MQIACF_VARIABLE_USER_ID, kSub, kVariableUser),
    choice("WSCHEMA", MQIACF_WILDCARD_SCHEMA, kSub, kWildcardSchema),

    object_name("COMMINFO", MQCA_COMM_INFO_NAME, kComminfo).is_name(),
    choice("BRIDGE", MQIA_MCAST_BRIDGE, kComminfo, kDisabledEnabled, MQMCB_ENABLED),
    number("CCSID", MQIA_CODED_CHAR_SET_ID, kComminfo, 1, 65535, MQCCSI_AS_PUBLISHED)
        .or_words(kPublishedCharacterSet),
    choice("COMMEV", MQIA_COMM_EVENT, kComminfo, kMulticastEvents),
    text("DESCR", MQCA_COMM_INFO_DESC, kComminfo, 64),
    choice("ENCODING", MQIACF_ENCODING, kComminfo, kEncodings),
    text("GRPADDR", MQCACH_GROUP_ADDRESS, kComminfo, 264, "239.0.0.0"),
    number("MCHBINT", MQIACH_MC_HB_INTERVAL, kComminfo, 0, kSixNines, 2000),
    choice("MCPROP", MQIACH_MULTICAST_PROPERTIES, kComminfo, kMulticastProperties),
    count("MONINT", MQIA_MONITOR_INTERVAL, kComminfo, 60),
    count("MSGHIST", MQIACH_MSG_HISTORY, kComminfo, 100),
    choice("NSUBHIST", MQIACH_NEW_SUBSCRIBER_HISTORY, kComminfo, kHistory),
    number("PORT", MQIACH_PORT, kComminfo, 0, 65535, 1414),
    choice("TYPE", MQIA_COMM_INFO_TYPE, kComminfo, kCommunicationTypes),
};

}  // namespace

std::span<const Row> topic_rows() { return kTopicRows; }

}  // namespace tenace::rows
