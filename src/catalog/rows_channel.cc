#include "catalog/attribute_rows.h"

namespace tenace::rows {
namespace {

constexpr Kinds kClustered = kClussdr | kClusrcvr;
constexpr Kinds kSending = kSdr | kSvr | kClustered;
constexpr Kinds kReceiving = kRcvr | kRqstr | kClusrcvr;
constexpr Kinds kMoving = kSending | kReceiving;
constexpr Kinds kNative = kChannels & ~kAmqp;
constexpr Kinds kCalling = kSending | kRqstr | kClntconn;
constexpr int32_t kMaxExits = 8;

constexpr Word kAffinities[] = {{"PREFERRED", MQCAFTY_PREFERRED}, {"NONE", MQCAFTY_NONE}};
constexpr Word kAutomatic[] = {{"AUTO", MQKAI_AUTO}};
constexpr Word kHeaderCompression[] = {{"NONE", MQCOMPRESS_NONE}, {"SYSTEM", MQCOMPRESS_SYSTEM}};
constexpr Word kReconnection[] = {
    {"NO", MQRCN_NO}, {"YES", MQRCN_YES}, {"QMGR", MQRCN_Q_MGR}, {"DISABLED", MQRCN_DISABLED}};
constexpr Word kAgentTypes[] = {{"PROCESS", MQMCAT_PROCESS}, {"THREAD", MQMCAT_THREAD}};
constexpr Word kChannelProperties[] = {
    {"COMPAT", MQPROP_COMPATIBILITY}, {"NONE", MQPROP_NONE}, {"ALL", MQPROP_ALL}};
constexpr Word kPutAuthority[] = {{"DEF", MQPA_DEFAULT}, {"CTX", MQPA_CONTEXT}};
constexpr Word kNoReset[] = {{"NO", 0}};
constexpr Word kClientCertificate[] = {{"REQUIRED", MQSCA_REQUIRED}, {"OPTIONAL", MQSCA_OPTIONAL}};
constexpr Word kClearPasswordWords[] = {
    {"DEV", kClearOnDeveloperChannels}, {"NO", kClearNever}, {"YES", kClearAlways}};
constexpr Word kUseDeadLetters[] = {{"YES", MQUSEDLQ_YES}, {"NO", MQUSEDLQ_NO}};

constexpr Row kChannelRows[] = {
    text("CHANNEL", MQCACH_CHANNEL_NAME, kChannels, MQ_CHANNEL_NAME_LENGTH)
        .with(&Attribute::names_object, true)
        .is_name(),
    choice("CHLTYPE", MQIACH_CHANNEL_TYPE, kChannels, kChannelTypes).is_subtype(),
    choice("AFFINITY", MQIACH_CONNECTION_AFFINITY, kClntconn, kAffinities),
    number("AMQPKA", MQIACH_AMQP_KEEP_ALIVE, kAmqp, 0, 99'999, MQKAI_AUTO).or_words(kAutomatic),
    number("BATCHHB", MQIACH_BATCH_HB, kSending, 0, kSixNines, 0).no_effect(),
    count("BATCHINT", MQIACH_BATCH_INTERVAL, kSending),
    number("BATCHLIM", MQIACH_BATCH_DATA_LIMIT, kSending, 0, kSixNines, 5000),
    number("BATCHSZ", MQIACH_BATCH_SIZE, kMoving, 1, 9999, 50),
    text("CERTLABL", MQCA_CERT_LABEL, kChannels, 64),
    choice("CLEARPWD", kClearPasswords, kSvrconn, kClearPasswordWords),
    number("CLNTWGHT", MQIACH_CLIENT_CHANNEL_WEIGHT, kClntconn, 0, 99, 0),
    object_name("CLUSNL", MQCA_CLUSTER_NAMELIST, kClustered),
    object_name("CLUSTER", MQCA_CLUSTER_NAME, kClustered),
    number("CLWLPRTY", MQIACH_CLWL_CHANNEL_PRIORITY, kClustered, 0, 9, 0),
    number("CLWLRANK", MQIACH_CLWL_CHANNEL_RANK, kClustered, 0, 9, 0),
    number("CLWLWGHT", MQIACH_CLWL_CHANNEL_WEIGHT, kClustered, 1, 99, 50),
    choice("COMPHDR", MQIACH_HDR_COMPRESSION, kNative, kHeaderCompression).list_of(2).no_effect(),
    choice("COMPMSG", MQIACH_MSG_COMPRESSION, kNative, kDataCompression).list_of(16),
    text("CONNAME", MQCACH_CONNECTION_NAME, kCalling, MQ_CONN_NAME_LENGTH),
    choice("CONVERT", MQIACH_DATA_CONVERSION, kSending, kNoYes),
    choice("DEFRECON", MQIACH_DEF_RECONNECT, kClntconn, kReconnection),
    text("DESCR", MQCACH_DESC, kChannels, 64),
    number("DISCINT", MQIACH_DISC_INTERVAL, kSending, 0, kSixNines, 6000),
    number("DISCINT", MQIACH_DISC_INTERVAL, kSvrconn, 0, kSixNines, 0),
    number("HBINT", MQIACH_HB_INTERVAL, kNative, 0, kSixNines, 300),
    number("KAINT", MQIACH_KEEP_ALIVE_INTERVAL, kNative, 0, 99'999, MQKAI_AUTO)
        .or_words(kAutomatic)
        .no_effect(),
    text("LOCLADDR", MQCACH_LOCAL_ADDRESS, kCalling | kAmqp, 48).no_effect(),
    count("LONGRTY", MQIACH_LONG_RETRY, kSending, kNineNines),
    count("LONGTMR", MQIACH_LONG_TIMER, kSending, 1200),
    count("MAXINST", MQIACH_MAX_INSTANCES, kSvrconn | kAmqp, kNineNines),
    count("MAXINSTC", MQIACH_MAX_INSTS_PER_CLIENT, kSvrconn, kNineNines),
    number("MAXMSGL", MQIACH_MAX_MSG_LENGTH, kChannels, 0, kLongestMessage, kDefaultMessageLength),
    text("MCANAME", MQCACH_MCA_NAME, kSending | kRqstr, 20).no_effect(),
    choice("MCATYPE", MQIACH_MCA_TYPE, kSdr | kSvr | kRqstr, kAgentTypes).no_effect(),
    choice("MCATYPE", MQIACH_MCA_TYPE, kClustered, kAgentTypes, MQMCAT_THREAD).no_effect(),
    text("MCAUSER", MQCACH_MCA_USER_ID, kChannels & ~kClntconn, 64),
    text("MODENAME", MQCACH_MODE_NAME, kCalling, 8).no_effect(),
    choice("MONCHL", MQIA_MONITORING_CHANNEL, kMoving | kSvrconn, kMonitoring).no_effect(),
    text("MRDATA", MQCACH_MR_EXIT_USER_DATA, kReceiving, 32).no_effect(),
    text("MREXIT", MQCACH_MR_EXIT_NAME, kReceiving, 128).restricts(),
    count("MRRTY", MQIACH_MR_COUNT, kReceiving, 10),
    count("MRTMR", MQIACH_MR_INTERVAL, kReceiving, 1000),
    text("MSGDATA", MQCACH_MSG_EXIT_USER_DATA, kMoving, 32).list_of(kMaxExits).no_effect(),
    text("MSGEXIT", MQCACH_MSG_EXIT_NAME, kMoving, 128).list_of(kMaxExits).restricts(),
    number("NETPRTY", MQIACH_NETWORK_PRIORITY, kClusrcvr, 0, 9, 0),
    choice("NPMSPEED", MQIACH_NPM_SPEED, kMoving, kSpeeds),
    text("PASSWORD", MQCACH_PASSWORD, kCalling & ~kClusrcvr, 12).hidden().no_effect(),
    number("PORT", MQIACH_PORT, kAmqp, 0, 65535, 5672),
    choice("PROPCTL", MQIA_PROPERTY_CONTROL, kSending, kChannelProperties),
    choice("PUTAUT", MQIACH_PUT_AUTHORITY, kReceiving, kPutAuthority).restricts(),
    text("QMNAME", MQCA_Q_MGR_NAME, kClntconn, 48),
    text("RCVDATA", MQCACH_RCV_EXIT_USER_DATA, kNative, 32).list_of(kMaxExits).no_effect(),
    text("RCVEXIT", MQCACH_RCV_EXIT_NAME, kNative, 128).list_of(kMaxExits).restricts(),
    count("RESETSEQ", MQIACH_RESET_REQUESTED, kMoving).or_words(kNoReset).live(),
    text("SCYDATA", MQCACH_SEC_EXIT_USER_DATA, kNative, 32).no_effect(),
    text("SCYEXIT", MQCACH_SEC_EXIT_NAME, kNative, 128).restricts(),
    text("SENDDATA", MQCACH_SEND_EXIT_USER_DATA, kNative, 32).list_of(kMaxExits).no_effect(),
    text("SENDEXIT", MQCACH_SEND_EXIT_NAME, kNative, 128).list_of(kMaxExits).restricts(),
    number("SEQWRAP", MQIACH_SEQUENCE_NUMBER_WRAP, kMoving, 100, kNineNines, kNineNines),
    count("SHARECNV", MQIACH_SHARING_CONVERSATIONS, kSvrconn | kClntconn, 10),
    count("SHORTRTY", MQIACH_SHORT_RETRY, kSending, 10),
    count("SHORTTMR", MQIACH_SHORT_TIMER, kSending, 60),
    choice("SSLCAUTH", MQIACH_SSL_CLIENT_AUTH, kSvr | kReceiving | kSvrconn | kAmqp, kClientCertificate),
    text("SSLCIPH", MQCACH_SSL_CIPHER_SPEC, kChannels, 32),
    text("SSLPEER", MQCACH_SSL_PEER_NAME, kChannels, 1024),
    choice("STATCHL", MQIA_STATISTICS_CHANNEL, kMoving, kMonitoring),
    object_name("TMPMODEL", MQCACH_TEMPORARY_MODEL_Q, kAmqp, "SYSTEM.DEFAULT.MODEL.QUEUE"),
    text("TMPQPRFX", MQCACH_TEMPORARY_Q_PREFIX, kAmqp, 32, "AMQP.*"),
    text("TPNAME", MQCACH_TP_NAME, kCalling, 64).no_effect(),
    object_name("TPROOT", MQCACH_TOPIC_ROOT, kAmqp, "SYSTEM.BASE.TOPIC"),
    choice("TRPTYPE", MQIACH_XMIT_PROTOCOL_TYPE, kNative, kTransports).no_effect(),
    choice("USECLTID", MQIACH_USE_CLIENT_ID, kAmqp, kNoYes),
    choice("USEDLQ", MQIA_USE_DEAD_LETTER_Q, kMoving, kUseDeadLetters),
    text("USERID", MQCACH_USER_ID, kCalling & ~kClusrcvr, 12).no_effect(),
    object_name("XMITQ", MQCACH_XMIT_Q_NAME, kSdr | kSvr),

    object_name("LISTENER", MQCACH_LISTENER_NAME, kListener).is_name(),
    count("BACKLOG", MQIACH_BACKLOG, kListener),
    choice("CONTROL", MQIACH_LISTENER_CONTROL, kListener, kStartControl),
    text("DESCR", MQCACH_LISTENER_DESC, kListener, 64),
    text("IPADDR", MQCACH_IP_ADDRESS, kListener, MQ_CONN_NAME_LENGTH),
    number("PORT", MQIACH_PORT, kListener, 0, 65535, 0),
    choice("TRPTYPE", MQIACH_XMIT_PROTOCOL_TYPE, kListener, kTransports),
    // For the transports of Windows.
    count("ADAPTER", MQIACH_ADAPTER, kListener).no_effect(),
    count("COMMANDS", MQIACH_COMMAND_COUNT, kListener).no_effect(),
    text("LOCLNAME", MQCACH_LOCAL_NAME, kListener, 48).no_effect(),
    count("NTBNAMES", MQIACH_NAME_COUNT, kListener).no_effect(),
    count("SESSIONS", MQIACH_SESSION_COUNT, kListener).no_effect(),
    count("SOCKET", MQIACH_SOCKET, kListener).no_effect(),
    text("TPNAME", MQCACH_TP_NAME, kListener, 64).no_effect(),
};

}  // namespace

std::span<const Row> channel_rows() { return kChannelRows; }

}  // namespace tenace::rows
