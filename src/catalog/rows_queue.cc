#include "catalog/attribute_rows.h"

namespace tenace::rows {
namespace {

constexpr Kinds kHolding = kQlocal | kQmodel;
constexpr Kinds kReadable = kHolding | kQalias;
constexpr Kinds kShareable = kQlocal | kQalias | kQremote;

constexpr Word kQmgrOnOff[] = {{"QMGR", MQMON_Q_MGR}, {"ON", MQMON_ON}, {"OFF", MQMON_OFF}};
constexpr Word kNoExpiryCap[] = {{"NOLIMIT", MQCEX_NOLIMIT}};
constexpr Word kUseLocalQueue[] = {
    {"QMGR", MQCLWL_USEQ_AS_Q_MGR}, {"ANY", MQCLWL_USEQ_ANY}, {"LOCAL", MQCLWL_USEQ_LOCAL}};
constexpr Word kBinding[] = {
    {"OPEN", MQBND_BIND_ON_OPEN}, {"NOTFIXED", MQBND_BIND_NOT_FIXED}, {"GROUP", MQBND_BIND_ON_GROUP}};
constexpr Word kPutResponse[] = {{"SYNC", MQPRT_SYNC_RESPONSE}, {"ASYNC", MQPRT_ASYNC_RESPONSE}};
constexpr Word kReadAhead[] = {{"NO", MQREADA_NO}, {"YES", MQREADA_YES}, {"DISABLED", MQREADA_DISABLED}};
constexpr Word kInputSharing[] = {{"SHARED", MQOO_INPUT_SHARED}, {"EXCL", MQOO_INPUT_EXCLUSIVE}};
constexpr Word kDefinitionTypes[] = {{"PREDEFINED", MQQDT_PREDEFINED},
                                     {"TEMPDYN", MQQDT_TEMPORARY_DYNAMIC},
                                     {"PERMDYN", MQQDT_PERMANENT_DYNAMIC}};
constexpr Word kInhibit[] = {{"ENABLED", MQQA_GET_ALLOWED}, {"DISABLED", MQQA_GET_INHIBITED}};
constexpr Word kHardening[] = {{"HARDENBO", MQQA_BACKOUT_HARDENED},
                               {"NOHARDENBO", MQQA_BACKOUT_NOT_HARDENED}};
constexpr Word kImageRecovery[] = {
    {"QMGR", MQIMGRCOV_AS_Q_MGR}, {"NO", MQIMGRCOV_NO}, {"YES", MQIMGRCOV_YES}};
constexpr Word kDefaultFileSize[] = {{"DEFAULT", MQQFS_DEFAULT}};
constexpr Word kDelivery[] = {{"PRIORITY", MQMDS_PRIORITY}, {"FIFO", MQMDS_FIFO}};
constexpr Word kNonPersistentClass[] = {{"NORMAL", MQNPM_CLASS_NORMAL}, {"HIGH", MQNPM_CLASS_HIGH}};
constexpr Word kQueueTracePropagation[] = {
    {"QMGR", MQOTEL_PCTL_QMGR}, {"MANUAL", MQOTEL_PCTL_MANUAL}, {"AUTO", MQOTEL_PCTL_AUTO}};
constexpr Word kQueueTracing[] = {
    {"QMGR", MQOTEL_TRACE_QMGR}, {"OFF", MQOTEL_TRACE_OFF}, {"ON", MQOTEL_TRACE_ON}};
constexpr Word kQueueProperties[] = {{"COMPAT", MQPROP_COMPATIBILITY},
                                     {"ALL", MQPROP_ALL},
                                     {"FORCE", MQPROP_FORCE_MQRFH2},
                                     {"NONE", MQPROP_NONE},
                                     {"V6COMPAT", MQPROP_V6COMPAT}};
constexpr Word kServiceEvents[] = {{"NONE", MQQSIE_NONE}, {"HIGH", MQQSIE_HIGH}, {"OK", MQQSIE_OK}};
constexpr Word kRequirements[] = {
    {"ANY", kRequireAny}, {"EXPLICIT", kRequireExplicit}, {"PERSISTENT", kRequirePersistent}};
constexpr Word kCellScope[] = {{"QMGR", MQSCO_Q_MGR}, {"CELL", MQSCO_CELL}};
constexpr Word kSharing[] = {{"SHARE", MQQA_SHAREABLE}, {"NOSHARE", MQQA_NOT_SHAREABLE}};
constexpr Word kStreaming[] = {{"BESTEF", MQST_BEST_EFFORT}, {"MUSTDUP", MQST_MUST_DUP}};
constexpr Word kTargetTypes[] = {{"QUEUE", MQOT_Q}, {"TOPIC", MQOT_TOPIC}};
constexpr Word kTriggering[] = {{"TRIGGER", MQTC_ON}, {"NOTRIGGER", MQTC_OFF}};
constexpr Word kTriggerTypes[] = {
    {"FIRST", MQTT_FIRST}, {"EVERY", MQTT_EVERY}, {"DEPTH", MQTT_DEPTH}, {"NONE", MQTT_NONE}};
constexpr Word kUsages[] = {{"NORMAL", MQUS_NORMAL}, {"XMITQ", MQUS_TRANSMISSION}};

constexpr Row kQueueRows[] = {
    object_name("QUEUE", MQCA_Q_NAME, kQueues).is_name(),
    choice("TYPE", MQIA_Q_TYPE, kQueues, kQueueTypes).is_subtype(),
    choice("ACCTQ", MQIA_ACCOUNTING_Q, kHolding, kQmgrOnOff).no_effect(),
    object_name("BOQNAME", MQCA_BACKOUT_REQ_Q_NAME, kHolding),
    count("BOTHRESH", MQIA_BACKOUT_THRESHOLD, kHolding),
    number("CAPEXPRY", MQIA_CAP_EXPIRY, kQueues, 1, kNineNines, MQCEX_NOLIMIT).or_words(kNoExpiryCap),
    text("CLCHNAME", MQCA_CLUS_CHL_NAME, kHolding, 20).no_effect(),
    object_name("CLUSNL", MQCA_CLUSTER_NAMELIST, kShareable),
    object_name("CLUSTER", MQCA_CLUSTER_NAME, kShareable),
    number("CLWLPRTY", MQIA_CLWL_Q_PRIORITY, kShareable, 0, 9, 0),
    number("CLWLRANK", MQIA_CLWL_Q_RANK, kShareable, 0, 9, 0),
    choice("CLWLUSEQ", MQIA_CLWL_USEQ, kQlocal, kUseLocalQueue),
    count("CURDEPTH", MQIA_CURRENT_Q_DEPTH, kQlocal).live(),
    choice("DEFBIND", MQIA_DEF_BIND, kShareable, kBinding),
    choice("DEFPRESP", MQIA_DEF_PUT_RESPONSE_TYPE, kQueues, kPutResponse),
    number("DEFPRTY", MQIA_DEF_PRIORITY, kQueues, 0, 9, 0),
    choice("DEFPSIST", MQIA_DEF_PERSISTENCE, kQueues, kNoYes),
    choice("DEFREADA", MQIA_DEF_READ_AHEAD, kReadable, kReadAhead),
    choice("DEFSOPT", MQIA_DEF_INPUT_OPEN_OPTION, kQlocal, kInputSharing),
    choice("DEFSOPT", MQIA_DEF_INPUT_OPEN_OPTION, kQmodel, kInputSharing, MQOO_INPUT_EXCLUSIVE),
    choice("DEFTYPE", MQIA_DEFINITION_TYPE, kQlocal, kDefinitionTypes).read_only(),
    choice("DEFTYPE", MQIA_DEFINITION_TYPE, kQmodel, std::span(kDefinitionTypes).subspan(1)),
    text("DESCR", MQCA_Q_DESC, kQueues, 64),
    choice("DISTL", MQIA_DIST_LISTS, kHolding, kNoYes).no_effect(),
    choice("GET", MQIA_INHIBIT_GET, kReadable, kInhibit),
    flag("HARDENBO", MQIA_HARDEN_GET_BACKOUT, kHolding, kHardening, MQQA_BACKOUT_HARDENED),
    choice("IMGRCOVQ", MQIA_MEDIA_IMAGE_RECOVER_Q, kHolding, kImageRecovery).no_effect(),
    object_name("INITQ", MQCA_INITIATION_Q_NAME, kHolding),
    count("IPPROCS", MQIA_OPEN_INPUT_COUNT, kQlocal).live(),
    count("MAXDEPTH", MQIA_MAX_Q_DEPTH, kHolding, 5000),
    number("MAXFSIZE", MQIA_MAX_Q_FILE_SIZE, kHolding, 20, 267'386'880, MQQFS_DEFAULT)
        .or_words(kDefaultFileSize),
    number("MAXMSGL", MQIA_MAX_MSG_LENGTH, kHolding, 0, kLongestMessage, kDefaultMessageLength),
    choice("MONQ", MQIA_MONITORING_Q, kHolding, kMonitoring).no_effect(),
    choice("MSGDLVSQ", MQIA_MSG_DELIVERY_SEQUENCE, kHolding, kDelivery),
    choice("NPMCLASS", MQIA_NPM_CLASS, kHolding, kNonPersistentClass),
    count("OPPROCS", MQIA_OPEN_OUTPUT_COUNT, kQlocal).live(),
    choice("OTELPCTL", MQIA_OTEL_PROPAGATION_CONTROL, kQueues, kQueueTracePropagation).no_effect(),
    choice("OTELTRAC", MQIA_OTEL_TRACE, kQueues, kQueueTracing).no_effect(),
    object_name("PROCESS", MQCA_PROCESS_NAME, kHolding),
    choice("PROPCTL", MQIA_PROPERTY_CONTROL, kReadable, kQueueProperties),
    choice("PUT", MQIA_INHIBIT_PUT, kQueues, kInhibit),
    number("QDEPTHHI", MQIA_Q_DEPTH_HIGH_LIMIT, kHolding, 0, 100, 80),
    number("QDEPTHLO", MQIA_Q_DEPTH_LOW_LIMIT, kHolding, 0, 100, 20),
    choice("QDPHIEV", MQIA_Q_DEPTH_HIGH_EVENT, kHolding, kDisabledEnabled),
    choice("QDPLOEV", MQIA_Q_DEPTH_LOW_EVENT, kHolding, kDisabledEnabled),
    choice("QDPMAXEV", MQIA_Q_DEPTH_MAX_EVENT, kHolding, kDisabledEnabled, MQEVR_ENABLED),
    choice("QSVCIEV", MQIA_Q_SERVICE_INTERVAL_EVENT, kHolding, kServiceEvents),
    count("QSVCINT", MQIA_Q_SERVICE_INTERVAL, kHolding, kNineNines),
    choice("REQPSIST", kRequiredPersistence, kQueues, kRequirements),
    count("RETINTVL", MQIA_RETENTION_INTERVAL, kHolding, kNineNines),
    object_name("RNAME", MQCA_REMOTE_Q_NAME, kQremote),
    object_name("RQMNAME", MQCA_REMOTE_Q_MGR_NAME, kQremote),
    choice("SCOPE", MQIA_SCOPE, kShareable, kCellScope).no_effect(),
    flag("SHARE", MQIA_SHAREABILITY, kQlocal, kSharing, MQQA_SHAREABLE),
    flag("SHARE", MQIA_SHAREABILITY, kQmodel, kSharing, MQQA_NOT_SHAREABLE),
    choice("STATQ", MQIA_STATISTICS_Q, kHolding, kQmgrOnOff),
    object_name("STREAMQ", MQCA_STREAM_QUEUE_NAME, kHolding),
    choice("STRMQOS", MQIA_STREAM_QUEUE_QOS, kHolding, kStreaming),
    object_name("TARGET", MQCA_BASE_OBJECT_NAME, kQalias),
    choice("TARGTYPE", MQIA_BASE_TYPE, kQalias, kTargetTypes),
    text("TRIGDATA", MQCA_TRIGGER_DATA, kHolding, 64),
    number("TRIGDPTH", MQIA_TRIGGER_DEPTH, kHolding, 1, kNineNines, 1),
    flag("TRIGGER", MQIA_TRIGGER_CONTROL, kHolding, kTriggering, MQTC_OFF),
    number("TRIGMPRI", MQIA_TRIGGER_MSG_PRIORITY, kHolding, 0, 9, 0),
    choice("TRIGTYPE", MQIA_TRIGGER_TYPE, kHolding, kTriggerTypes),
    choice("USAGE", MQIA_USAGE, kHolding, kUsages),
    object_name("XMITQ", MQCA_XMIT_Q_NAME, kQremote),
};

}  // namespace

std::span<const Row> queue_rows() { return kQueueRows; }

}  // namespace tenace::rows
