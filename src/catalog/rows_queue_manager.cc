#include "catalog/attribute_rows.h"
#include "catalog/catalog.h"

namespace tenace::rows {
namespace {

constexpr int32_t kCommandLevel = MQCMDL_LEVEL_940;

constexpr Word kOffOn[] = {{"OFF", MQMON_OFF}, {"ON", MQMON_ON}};
constexpr Word kOffOnNone[] = {{"OFF", MQMON_OFF}, {"ON", MQMON_ON}, {"NONE", MQMON_NONE}};
constexpr Word kMonitoringLevels[] = {{"OFF", MQMON_OFF},
                                      {"NONE", MQMON_NONE},
                                      {"LOW", MQMON_LOW},
                                      {"MEDIUM", MQMON_MEDIUM},
                                      {"HIGH", MQMON_HIGH}};
constexpr Word kRecording[] = {
    {"MSG", MQRECORDING_MSG}, {"QUEUE", MQRECORDING_Q}, {"DISABLED", MQRECORDING_DISABLED}};
constexpr Word kAuthorityEventScope[] = {
    {"FAILURES", MQAUSC_FAILURES}, {"ALLCONNS", MQAUSC_ALLCONNS}, {"ALLCHECKS", MQAUSC_ALLCHECKS}};
constexpr Word kCertificatePolicy[] = {{"ANY", MQ_CERT_VAL_POLICY_ANY},
                                       {"RFC5280", MQ_CERT_VAL_POLICY_RFC5280},
                                       {"NONE", MQ_CERT_VAL_POLICY_NONE}};
constexpr Word kChannelEvents[] = {
    {"DISABLED", MQEVR_DISABLED}, {"ENABLED", MQEVR_ENABLED}, {"EXCEPTION", MQEVR_EXCEPTION}};
constexpr Word kCommandEvents[] = {
    {"DISABLED", MQEVR_DISABLED}, {"ENABLED", MQEVR_ENABLED}, {"NODISPLAY", MQEVR_NO_DISPLAY}};
constexpr Word kUseQueue[] = {{"LOCAL", MQCLWL_USEQ_LOCAL}, {"ANY", MQCLWL_USEQ_ANY}};
constexpr Word kClusterTransmission[] = {{"SCTQ", MQCLXQ_SCTQ}, {"CHANNEL", MQCLXQ_CHANNEL}};
constexpr Word kImageOff[] = {{"OFF", MQMEDIMGINTVL_OFF}};
constexpr Word kImageSchedule[] = {{"MANUAL", MQMEDIMGSCHED_MANUAL}, {"AUTO", MQMEDIMGSCHED_AUTO}};
constexpr Word kAddressVersion[] = {{"IPV4", MQIPADDR_IPV4}, {"IPV6", MQIPADDR_IPV6}};
constexpr Word kUnlimited[] = {{"NOLIMIT", -1}};
constexpr Word kTracePropagation[] = {{"MANUAL", MQOTEL_PCTL_MANUAL}, {"AUTO", MQOTEL_PCTL_AUTO}};
constexpr Word kTracing[] = {{"OFF", MQOTEL_TRACE_OFF}, {"ON", MQOTEL_TRACE_ON}, {"NONE", MQOTEL_TRACE_NONE}};
constexpr Word kPlatforms[] = {{"UNIX", MQPL_UNIX}};
constexpr Word kPubSubMode[] = {
    {"ENABLED", MQPSM_ENABLED}, {"DISABLED", MQPSM_DISABLED}, {"COMPAT", MQPSM_COMPAT}};
constexpr Word kUndeliveredInput[] = {{"DISCARD", MQUNDELIVERED_DISCARD}, {"KEEP", MQUNDELIVERED_KEEP}};
constexpr Word kUndeliveredResponse[] = {{"NORMAL", MQUNDELIVERED_NORMAL},
                                         {"SAFE", MQUNDELIVERED_SAFE},
                                         {"DISCARD", MQUNDELIVERED_DISCARD},
                                         {"KEEP", MQUNDELIVERED_KEEP}};
constexpr Word kPubSubSyncpoint[] = {{"IFPER", MQSYNCPOINT_IFPER}, {"YES", MQSYNCPOINT_YES}};
constexpr Word kReverseLookup[] = {{"ENABLED", MQRDNS_ENABLED}, {"DISABLED", MQRDNS_DISABLED}};
constexpr Word kStartedBy[] = {{"QMGR", MQSVC_CONTROL_Q_MGR}, {"MANUAL", MQSVC_CONTROL_MANUAL}};
constexpr Word kSuiteB[] = {
    {"NONE", MQ_SUITE_B_NONE}, {"128_BIT", MQ_SUITE_B_128_BIT}, {"192_BIT", MQ_SUITE_B_192_BIT}};
constexpr Word kSyncpoint[] = {{"SYNCPT", MQSP_AVAILABLE}, {"NOSYNCPT", MQSP_NOT_AVAILABLE}};

constexpr Row unused_switch(std::string_view name, Selector selector, int32_t initial = 0) {
  return choice(name, selector, kQmgr, kDisabledEnabled, initial).no_effect();
}

constexpr Row kQueueManagerRows[] = {
    object_name("QMNAME", MQCA_Q_MGR_NAME, kQmgr).is_name(),
    unused_switch("ACCTCONO", MQIA_ACCOUNTING_CONN_OVERRIDE),
    number("ACCTINT", MQIA_ACCOUNTING_INTERVAL, kQmgr, 1, 604'800, 1800).no_effect(),
    choice("ACCTMQI", MQIA_ACCOUNTING_MQI, kQmgr, kOffOn).no_effect(),
    choice("ACCTQ", MQIA_ACCOUNTING_Q, kQmgr, kOffOnNone).no_effect(),
    choice("ACTIVREC", MQIA_ACTIVITY_RECORDING, kQmgr, kRecording),
    unused_switch("ACTVCONO", MQIA_ACTIVITY_CONN_OVERRIDE),
    choice("ACTVTRC", MQIA_ACTIVITY_TRACE, kQmgr, kOffOn).no_effect(),
    text("ADMGROUP", kAdmittedGroup, kQmgr, 64),
    choice("ADVCAP", MQIA_ADVANCED_CAPABILITY, kQmgr, kDisabledEnabled).read_only(),
    choice("AMQPCAP", MQIA_AMQP_CAPABILITY, kQmgr, kNoYes).read_only(),
    choice("AUTHOREV", MQIA_AUTHORITY_EVENT, kQmgr, kDisabledEnabled),
    choice("AUTHEVSC", MQIA_AUTHOREV_SCOPE, kQmgr, kAuthorityEventScope),
    number("CCSID", MQIA_CODED_CHAR_SET_ID, kQmgr, 1, 65535, 1208),
    text("CERTLABL", MQCA_CERT_LABEL, kQmgr, 64),
    choice("CERTVPOL", MQIA_CERT_VAL_POLICY, kQmgr, kCertificatePolicy).no_effect(),
    unused_switch("CHAD", MQIA_CHANNEL_AUTO_DEF),
    unused_switch("CHADEV", MQIA_CHANNEL_AUTO_DEF_EVENT),
    text("CHADEXIT", MQCA_CHANNEL_AUTO_DEF_EXIT, kQmgr, 128).no_effect(),
    choice("CHLAUTH", MQIA_CHLAUTH_RECORDS, kQmgr, kDisabledEnabled, MQCHLA_ENABLED),
    choice("CHLEV", MQIA_CHANNEL_EVENT, kQmgr, kChannelEvents),
    text("CLWLDATA", MQCA_CLUSTER_WORKLOAD_DATA, kQmgr, 32).no_effect(),
    text("CLWLEXIT", MQCA_CLUSTER_WORKLOAD_EXIT, kQmgr, 128).no_effect(),
    number("CLWLLEN", MQIA_CLUSTER_WORKLOAD_LENGTH, kQmgr, 0, kLongestMessage, 100).no_effect(),
    number("CLWLMRUC", MQIA_CLWL_MRU_CHANNELS, kQmgr, 1, kNineNines, kNineNines),
    choice("CLWLUSEQ", MQIA_CLWL_USEQ, kQmgr, kUseQueue),
    choice("CMDEV", MQIA_COMMAND_EVENT, kQmgr, kCommandEvents),
    count("CMDLEVEL", MQIA_COMMAND_LEVEL, kQmgr, kCommandLevel).read_only(),
    object_name("COMMANDQ", MQCA_COMMAND_INPUT_Q_NAME, kQmgr, kCommandQueue).read_only(),
    choice("CONFIGEV", MQIA_CONFIGURATION_EVENT, kQmgr, kDisabledEnabled),
    object_name("CONNAUTH", MQCA_CONN_AUTH, kQmgr, "SYSTEM.DEFAULT.AUTHINFO.IDPWOS"),
    object_name("DEADQ", MQCA_DEAD_LETTER_Q_NAME, kQmgr),
    choice("DEFCLXQ", MQIA_DEF_CLUSTER_XMIT_Q_TYPE, kQmgr, kClusterTransmission).no_effect(),
    object_name("DEFXMITQ", MQCA_DEF_XMIT_Q_NAME, kQmgr),
    text("DESCR", MQCA_Q_MGR_DESC, kQmgr, 64),
    choice("DISTL", MQIA_DIST_LISTS, kQmgr, kNoYes).read_only(),
    count("IMGINTVL", MQIA_MEDIA_IMAGE_INTERVAL, kQmgr, 60).or_words(kImageOff).no_effect(),
    count("IMGLOGLN", MQIA_MEDIA_IMAGE_LOG_LENGTH, kQmgr).or_words(kImageOff).no_effect(),
    choice("IMGRCOVO", MQIA_MEDIA_IMAGE_RECOVER_OBJ, kQmgr, kNoYes, MQIMGRCOV_YES).no_effect(),
    choice("IMGRCOVQ", MQIA_MEDIA_IMAGE_RECOVER_Q, kQmgr, kNoYes, MQIMGRCOV_YES).no_effect(),
    choice("IMGSCHED", MQIA_MEDIA_IMAGE_SCHEDULING, kQmgr, kImageSchedule).no_effect(),
    choice("INHIBTEV", MQIA_INHIBIT_EVENT, kQmgr, kDisabledEnabled),
    text("INITKEY", MQCA_INITIAL_KEY, kQmgr, 256).hidden().no_effect(),
    choice("IPADDRV", MQIA_IP_ADDRESS_VERSION, kQmgr, kAddressVersion).no_effect(),
    text("KEYRPWD", MQCA_SSL_KEY_REPO_PASSWORD, kQmgr, 1024).hidden(),
    choice("LOCALEV", MQIA_LOCAL_EVENT, kQmgr, kDisabledEnabled),
    unused_switch("LOGGEREV", MQIA_LOGGER_EVENT),
    count("MARKINT", MQIA_MSG_MARK_BROWSE_INTERVAL, kQmgr, 5000).or_words(kUnlimited),
    count("MAXHANDS", MQIA_MAX_HANDLES, kQmgr, 256),
    number("MAXMSGL", MQIA_MAX_MSG_LENGTH, kQmgr, 32768, kLongestMessage, kDefaultMessageLength),
    number("MAXPROPL", MQIA_MAX_PROPERTIES_LENGTH, kQmgr, 0, kLongestMessage, -1).or_words(kUnlimited),
    count("MAXPRTY", MQIA_MAX_PRIORITY, kQmgr, 9).read_only(),
    number("MAXUMSGS", MQIA_MAX_UNCOMMITTED_MSGS, kQmgr, 1, kNineNines, 10'000),
    choice("MONACLS", MQIA_MONITORING_AUTO_CLUSSDR, kQmgr, kMonitoring).no_effect(),
    choice("MONCHL", MQIA_MONITORING_CHANNEL, kQmgr, kMonitoringLevels).no_effect(),
    choice("MONQ", MQIA_MONITORING_Q, kQmgr, kMonitoringLevels).no_effect(),
    choice("OTELPCTL", MQIA_OTEL_PROPAGATION_CONTROL, kQmgr, kTracePropagation).no_effect(),
    choice("OTELTRAC", MQIA_OTEL_TRACE, kQmgr, kTracing).no_effect(),
    object_name("PARENT", MQCA_PARENT, kQmgr).no_effect(),
    choice("PERFMEV", MQIA_PERFORMANCE_EVENT, kQmgr, kDisabledEnabled),
    choice("PLATFORM", MQIA_PLATFORM, kQmgr, kPlatforms).read_only(),
    choice("PSCLUS", MQIA_PUBSUB_CLUSTER, kQmgr, kDisabledEnabled, MQPSCLUS_ENABLED),
    choice("PSMODE", MQIA_PUBSUB_MODE, kQmgr, kPubSubMode),
    choice("PSNPMSG", MQIA_PUBSUB_NP_MSG, kQmgr, kUndeliveredInput).no_effect(),
    choice("PSNPRES", MQIA_PUBSUB_NP_RESP, kQmgr, kUndeliveredResponse).no_effect(),
    count("PSRTYCNT", MQIA_PUBSUB_MAXMSG_RETRY_COUNT, kQmgr, 5).no_effect(),
    choice("PSSYNCPT", MQIA_PUBSUB_SYNC_PT, kQmgr, kPubSubSyncpoint).no_effect(),
    text("QMID", MQCA_Q_MGR_IDENTIFIER, kQmgr, 48).read_only(),
    choice("REMOTEEV", MQIA_REMOTE_EVENT, kQmgr, kDisabledEnabled),
    object_name("REPOS", MQCA_REPOSITORY_NAME, kQmgr),
    object_name("REPOSNL", MQCA_REPOSITORY_NAMELIST, kQmgr),
    choice("REVDNS", MQIA_REVERSE_DNS_LOOKUP, kQmgr, kReverseLookup).no_effect(),
    choice("ROUTEREC", MQIA_TRACE_ROUTE_RECORDING, kQmgr, kRecording),
    choice("SCHINIT", MQIA_CHINIT_CONTROL, kQmgr, kStartedBy).no_effect(),
    choice("SCMDSERV", MQIA_CMD_SERVER_CONTROL, kQmgr, kStartedBy).no_effect(),
    choice("SPLCAP", MQIA_PROT_POLICY_CAPABILITY, kQmgr, kDisabledEnabled).read_only(),
    object_name("SSLCRLNL", MQCA_SSL_CRL_NAMELIST, kQmgr).restricts(),
    text("SSLCRYP", MQCA_SSL_CRYPTO_HARDWARE, kQmgr, 256).hidden().no_effect(),
    choice("SSLEV", MQIA_SSL_EVENT, kQmgr, kDisabledEnabled),
    choice("SSLFIPS", MQIA_SSL_FIPS_REQUIRED, kQmgr, kNoYes).restricts(),
    text("SSLKEYR", MQCA_SSL_KEY_REPOSITORY, kQmgr, 256),
    count("SSLRKEYC", MQIA_SSL_RESET_COUNT, kQmgr).no_effect(),
    choice("STATACLS", MQIA_STATISTICS_AUTO_CLUSSDR, kQmgr, kMonitoring).no_effect(),
    choice("STATCHL", MQIA_STATISTICS_CHANNEL, kQmgr, kMonitoringLevels),
    number("STATINT", MQIA_STATISTICS_INTERVAL, kQmgr, 1, 604'800, 1800),
    choice("STATMQI", MQIA_STATISTICS_MQI, kQmgr, kOffOn),
    choice("STATQ", MQIA_STATISTICS_Q, kQmgr, kOffOnNone),
    choice("STRSTPEV", MQIA_START_STOP_EVENT, kQmgr, kDisabledEnabled, MQEVR_ENABLED),
    choice("SUITEB", MQIA_SUITE_B_STRENGTH, kQmgr, kSuiteB).list_of(MQ_SUITE_B_SIZE).restricts(),
    flag("SYNCPT", MQIA_SYNCPOINT, kQmgr, kSyncpoint, MQSP_AVAILABLE).read_only(),
    number("TREELIFE", MQIA_TREE_LIFE_TIME, kQmgr, 0, 604'000, 1800).no_effect(),
    count("TRIGINT", MQIA_TRIGGER_INTERVAL, kQmgr, kNineNines),
    text("VERSION", MQCA_VERSION, kQmgr, 8, "09040000").read_only(),
    choice("XRCAP", MQIA_XR_CAPABILITY, kQmgr, kNoYes).read_only(),
};

}  // namespace

std::span<const Row> queue_manager_rows() { return kQueueManagerRows; }

}  // namespace tenace::rows
