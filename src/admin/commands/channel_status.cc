#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/channel_states.h"
#include "admin/handlers.h"
#include "engine/engine.h"

// DISPLAY CHSTATUS.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr Word kInstanceTypes[] = {{"CURRENT", MQOT_CURRENT_CHANNEL}, {"SAVED", MQOT_SAVED_CHANNEL}};
constexpr Word kSubstates[] = {{" ", MQCHSSTATE_OTHER},
                               {"ENDBATCH", MQCHSSTATE_END_OF_BATCH},
                               {"SEND", MQCHSSTATE_SENDING},
                               {"RECEIVE", MQCHSSTATE_RECEIVING},
                               {"RESYNCH", MQCHSSTATE_RESYNCHING},
                               {"HEARTBEAT", MQCHSSTATE_HEARTBEATING},
                               {"NETCONNECT", MQCHSSTATE_NET_CONNECTING},
                               {"SSLHANDSHK", MQCHSSTATE_SSL_HANDSHAKING},
                               {"NAMESERVER", MQCHSSTATE_NAME_SERVER},
                               {"MQPUT", MQCHSSTATE_IN_MQPUT},
                               {"MQGET", MQCHSSTATE_IN_MQGET},
                               {"MQICALL", MQCHSSTATE_IN_MQI_CALL}};
constexpr Word kAgentStates[] = {{"NOT RUNNING", MQMCAS_STOPPED}, {"RUNNING", MQMCAS_RUNNING}};
constexpr Word kSecurityProtocols[] = {
    {"NONE", MQSECPROT_NONE}, {"TLSV12", MQSECPROT_TLSV12}, {"TLSV13", MQSECPROT_TLSV13}};

constexpr Row kChannelStatusOptions[] = {
    flag("CURRENT", MQIACH_CHANNEL_INSTANCE_TYPE, kAny, kInstanceTypes, MQOT_CURRENT_CHANNEL),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    text("XMITQ", MQCACH_XMIT_Q_NAME, kAny, MQ_Q_NAME_LENGTH),
    choice("CHLTYPE", MQIACH_CHANNEL_TYPE, kAny, kChannelTypes),
};

constexpr Row kChannelStatusFields[] = {
    text("CHANNEL", MQCACH_CHANNEL_NAME, kAny, MQ_CHANNEL_NAME_LENGTH),
    choice("CHLTYPE", MQIACH_CHANNEL_TYPE, kAny, kChannelTypes),
    count("BATCHES", MQIACH_BATCHES),
    count("BATCHSZ", MQIACH_BATCH_SIZE),
    count("BUFSRCVD", MQIACH_BUFFERS_RECEIVED),
    count("BUFSSENT", MQIACH_BUFFERS_SENT),
    count("BYTSRCVD", MQIACH_BYTES_RECEIVED),
    count("BYTSSENT", MQIACH_BYTES_SENT),
    text("CHSTADA", MQCACH_CHANNEL_START_DATE, kAny, MQ_DATE_LENGTH),
    text("CHSTATI", MQCACH_CHANNEL_START_TIME, kAny, MQ_TIME_LENGTH),
    choice("COMPHDR", MQIACH_HDR_COMPRESSION, kAny, std::span(kDataCompression).first(1)).list_of(2),
    choice("COMPMSG", MQIACH_MSG_COMPRESSION, kAny, kDataCompression).list_of(2),
    indicator("COMPRATE", MQIACH_COMPRESSION_RATE),
    indicator("COMPTIME", MQIACH_COMPRESSION_TIME),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    text("CURLUWID", MQCACH_CURRENT_LUWID, kAny, MQ_LUWID_LENGTH),
    count("CURMSGS", MQIACH_CURRENT_MSGS),
    flag("CURRENT", MQIACH_CHANNEL_INSTANCE_TYPE, kAny, kInstanceTypes, MQOT_CURRENT_CHANNEL),
    count("CURSEQNO", MQIACH_CURRENT_SEQ_NUMBER),
    count("CURSHCNV", MQIACH_CURRENT_SHARING_CONVS),
    indicator("EXITTIME", MQIACH_EXIT_TIME_INDICATOR),
    count("HBINT", MQIACH_HB_INTERVAL),
    choice("INDOUBT", MQIACH_INDOUBT_STATUS, kAny, kNoYes),
    text("JOBNAME", MQCACH_MCA_JOB_NAME, kAny, MQ_MCA_JOB_NAME_LENGTH),
    figure("KAINT", MQIACH_KEEP_ALIVE_INTERVAL),
    text("LOCLADDR", MQCACH_LOCAL_ADDRESS, kAny, MQ_LOCAL_ADDRESS_LENGTH),
    count("LONGRTS", MQIACH_LONG_RETRIES_LEFT),
    text("LSTLUWID", MQCACH_LAST_LUWID, kAny, MQ_LUWID_LENGTH),
    text("LSTMSGDA", MQCACH_LAST_MSG_DATE, kAny, MQ_DATE_LENGTH),
    text("LSTMSGTI", MQCACH_LAST_MSG_TIME, kAny, MQ_TIME_LENGTH),
    count("LSTSEQNO", MQIACH_LAST_SEQ_NUMBER),
    count("MAXMSGL", MQIACH_MAX_MSG_LENGTH),
    count("MAXSHCNV", MQIACH_MAX_SHARING_CONVS),
    choice("MCASTAT", MQIACH_MCA_STATUS, kAny, kAgentStates),
    text("MCAUSER", MQCACH_MCA_USER_ID, kAny, 64),
    choice("MONCHL", MQIA_MONITORING_CHANNEL, kAny, kMonitoring),
    count("MSGS", MQIACH_MSGS),
    indicator("NETTIME", MQIACH_NETWORK_TIME_INDICATOR),
    choice("NPMSPEED", MQIACH_NPM_SPEED, kAny, kSpeeds),
    text("RAPPLTAG", MQCACH_REMOTE_APPL_TAG, kAny, MQ_APPL_TAG_LENGTH),
    text("RPRODUCT", MQCACH_REMOTE_PRODUCT, kAny, MQ_REMOTE_PRODUCT_LENGTH),
    text("RQMNAME", MQCA_REMOTE_Q_MGR_NAME, kAny, MQ_Q_MGR_NAME_LENGTH),
    text("RVERSION", MQCACH_REMOTE_VERSION, kAny, MQ_REMOTE_VERSION_LENGTH),
    choice("SECPROT", MQIACH_SECURITY_PROTOCOL, kAny, kSecurityProtocols),
    count("SHORTRTS", MQIACH_SHORT_RETRIES_LEFT),
    text("SSLCERTI", MQCACH_SSL_CERT_ISSUER_NAME, kAny, MQ_SHORT_DNAME_LENGTH),
    text("SSLCIPH", MQCACH_SSL_CIPHER_SPEC, kAny, 32),
    text("SSLKEYDA", MQCACH_SSL_KEY_RESET_DATE, kAny, MQ_DATE_LENGTH),
    text("SSLKEYTI", MQCACH_SSL_KEY_RESET_TIME, kAny, MQ_TIME_LENGTH),
    text("SSLPEER", MQCACH_SSL_SHORT_PEER_NAME, kAny, 256),
    count("SSLRKEYS", MQIACH_SSL_KEY_RESETS),
    choice("STATCHL", MQIA_STATISTICS_CHANNEL, kAny, kMonitoring),
    choice("STATUS", MQIACH_CHANNEL_STATUS, kAny, kChannelStates),
    choice("STOPREQ", MQIACH_STOP_REQUESTED, kAny, kNoYes),
    choice("SUBSTATE", MQIACH_CHANNEL_SUBSTATE, kAny, kSubstates),
    indicator("XBATCHSZ", MQIACH_BATCH_SIZE_INDICATOR),
    count("XQMSGSA", MQIACH_XMITQ_MSGS_AVAILABLE),
    indicator("XQTIME", MQIACH_XMITQ_TIME_INDICATOR),
    text("XMITQ", MQCACH_XMIT_Q_NAME, kAny, MQ_Q_NAME_LENGTH),
};

int32_t statistics_level(const Catalog& catalog, const std::string& name) {
  const Object* channel = catalog.find(ObjectType::kChannel, name);
  for (const ClusterRecord* receiver : catalog.clusters().named(ObjectType::kChannel, name)) {
    if (channel == nullptr) channel = &receiver->definition();
  }
  if (channel == nullptr || !is_collected(catalog, *channel, MQIA_STATISTICS_CHANNEL)) return MQMON_OFF;
  const bool has_own = channel->number(MQIA_STATISTICS_CHANNEL) != MQMON_Q_MGR;
  return (has_own ? *channel : catalog.queue_manager()).number(MQIA_STATISTICS_CHANNEL);
}

void add_connection_fields(RecordBuilder& record, const ChannelStatus& status, int32_t process_id) {
  const bool runs = status.ports != 0;
  record.add(MQIACH_MCA_STATUS, runs ? MQMCAS_RUNNING : MQMCAS_STOPPED);
  record.add(MQCACH_MCA_JOB_NAME, runs ? fmt::format("{:08X}{:08X}", process_id, status.ports) : "");
  const size_t letters = std::min<size_t>(status.remote_product.size(), MQ_REMOTE_PRODUCT_LENGTH);
  record.add(MQCACH_REMOTE_PRODUCT, status.remote_product.substr(0, letters));
  record.add(MQCACH_REMOTE_VERSION, status.remote_product.substr(letters, MQ_REMOTE_VERSION_LENGTH));
  record.add_count(MQIACH_BUFFERS_SENT, status.buffers_sent);
  record.add_count(MQIACH_BUFFERS_RECEIVED, status.buffers_received);
  record.add(MQIACH_HDR_COMPRESSION, std::vector<int32_t>(2, MQCOMPRESS_NONE));
  record.add(MQIACH_COMPRESSION_RATE, status.compression_percent.pair());
  record.add(MQIACH_COMPRESSION_TIME, status.compression_us.pair());
  record.add(MQIACH_SECURITY_PROTOCOL, status.security_protocol);
  record.add(MQCACH_SSL_CERT_ISSUER_NAME, status.issuer_name);
  record.add(MQIACH_SSL_KEY_RESETS, 0);
  record.add(MQIA_MONITORING_CHANNEL, MQMON_HIGH);  // The indicators are always kept.
  record.add_unavailable({MQIACH_EXIT_TIME_INDICATOR, MQIACH_KEEP_ALIVE_INTERVAL, MQCACH_SSL_KEY_RESET_DATE,
                          MQCACH_SSL_KEY_RESET_TIME});
}

void add_batch_fields(RecordBuilder& record, const Engine& engine, const ChannelStatus& status) {
  record.add(MQCA_REMOTE_Q_MGR_NAME, status.remote_queue_manager);
  record.add(MQIACH_INDOUBT_STATUS, status.in_doubt);
  record.add(MQIACH_CURRENT_MSGS, status.current_messages);
  record.add(MQIACH_CURRENT_SEQ_NUMBER, status.current_sequence);
  record.add(MQIACH_LAST_SEQ_NUMBER, status.last_sequence);
  record.add(MQCACH_CURRENT_LUWID, fmt::format("{:016X}", status.current_luwid));
  record.add(MQCACH_LAST_LUWID, fmt::format("{:016X}", status.last_luwid));
  record.add_count(MQIACH_BATCHES, status.batches);
  record.add(MQIACH_BATCH_SIZE, status.batch_size);
  record.add(MQIACH_NPM_SPEED, status.non_persistent_speed);
  record.add(MQIACH_BATCH_SIZE_INDICATOR, status.batch_messages.pair());
  record.add(MQIA_STATISTICS_CHANNEL, statistics_level(engine.catalog(), status.name));
  if (status.type != MQCHT_SENDER && status.type != MQCHT_SERVER && status.type != MQCHT_CLUSSDR) return;
  record.add(MQIACH_NETWORK_TIME_INDICATOR, status.confirmation_us.pair());
  record.add(MQIACH_SHORT_RETRIES_LEFT, status.short_retries_left);
  record.add(MQIACH_LONG_RETRIES_LEFT, status.long_retries_left);
  record.add(MQCACH_XMIT_Q_NAME, status.transmission_queue);
  const QueueStatus queue = engine.queue_status(status.transmission_queue).value_or(QueueStatus());
  record.add_count(MQIACH_XMITQ_MSGS_AVAILABLE, status.type == MQCHT_CLUSSDR
                                                    ? engine.waiting_for_channel(status.name)
                                                    : queue.persistent_depth + queue.non_persistent_depth);
  record.add(MQIACH_XMITQ_TIME_INDICATOR, queue.queue_time_us.pair());
}

Record describe_channel(const QueueManager& manager, const ChannelStatus& status, int32_t instance_type) {
  RecordBuilder record(kChannelStatusFields);
  record.add(MQCACH_CHANNEL_NAME, status.name);
  record.add(MQIACH_CHANNEL_TYPE, status.type);
  record.add(MQIACH_CHANNEL_INSTANCE_TYPE, instance_type);
  record.add(MQIACH_CHANNEL_STATUS, status.status);
  record.add(MQIACH_CHANNEL_SUBSTATE, status.substate);
  record.add(MQIACH_STOP_REQUESTED, status.stop_requested);
  record.add(MQCACH_CONNECTION_NAME, status.connection_name);
  record.add(MQCACH_LOCAL_ADDRESS, status.local_address);
  record.add(MQCACH_MCA_USER_ID, status.user);
  record.add(MQCACH_SSL_CIPHER_SPEC, status.cipher);
  record.add(MQCACH_SSL_SHORT_PEER_NAME, status.peer_name);
  // Monitors parse it for every current channel. One that has not run has had its state since the start.
  const int64_t since_ms = instance_type == MQOT_CURRENT_CHANNEL ? manager.started_wall_ms : 0;
  record.add_time(MQCACH_CHANNEL_START_DATE, MQCACH_CHANNEL_START_TIME,
                  std::max(status.started_wall_ms, since_ms));
  add_connection_fields(record, status, manager.process_id);
  record.add_time(MQCACH_LAST_MSG_DATE, MQCACH_LAST_MSG_TIME, status.last_message_wall_ms);
  record.add_count(MQIACH_MSGS, status.messages);
  record.add_count(MQIACH_BYTES_SENT, status.bytes_sent);
  record.add_count(MQIACH_BYTES_RECEIVED, status.bytes_received);
  record.add(MQIACH_HB_INTERVAL, status.heartbeat_s);
  record.add(MQIACH_MSG_COMPRESSION, std::vector{status.compression, status.compression});
  record.add(MQIACH_MAX_MSG_LENGTH, status.max_message_length);
  if (status.type == MQCHT_SVRCONN) {
    record.add(MQCACH_REMOTE_APPL_TAG, status.remote_application);
    record.add(MQIACH_CURRENT_SHARING_CONVS, status.conversations);
    record.add(MQIACH_MAX_SHARING_CONVS, status.max_conversations);
  } else {
    add_batch_fields(record, manager.engine, status);
  }
  return record.take();
}

Result<Reply> display_channel_status(const Request& request) {
  const Controls& controls = request.manager.controls;
  std::vector<ChannelStatus> statuses;
  for (const ChannelControl* control :
       {controls.client_channels, static_cast<ChannelControl*>(controls.message_channels)}) {
    if (control) std::ranges::move(control->statuses(), std::back_inserter(statuses));
  }
  std::ranges::stable_sort(statuses, {}, &ChannelStatus::name);

  const int32_t instance_type = request.command.number(MQIACH_CHANNEL_INSTANCE_TYPE, MQOT_CURRENT_CHANNEL);
  Listing listing(
      request,
      {MQCACH_CHANNEL_NAME, MQIACH_CHANNEL_TYPE, MQCACH_CONNECTION_NAME, MQIACH_CHANNEL_INSTANCE_TYPE,
       MQCA_REMOTE_Q_MGR_NAME, MQIACH_CHANNEL_STATUS, MQIACH_CHANNEL_SUBSTATE, MQCACH_XMIT_Q_NAME},
      true);
  for (const ChannelStatus& status : statuses) {
    const bool exists =
        instance_type == MQOT_SAVED_CHANNEL ? status.type != MQCHT_SVRCONN : status.status != MQCHS_INACTIVE;
    if (exists && listing.admits(ObjectType::kChannel, status.name)) {
      listing.add_if_passes(describe_channel(request.manager, status, instance_type));
    }
  }
  return listing.finish({MQRCCF_CHL_STATUS_NOT_FOUND, "Channel Status not found."});
}

}  // namespace

void add_channel_status_command(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "CHSTATUS",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kChannels,
                   .options = kChannelStatusOptions,
                   .fields = fields_from(kChannelStatusFields),
                   .pcf_command = MQCMD_INQUIRE_CHANNEL_STATUS,
                   .pcf_name = MQCACH_CHANNEL_NAME,
                   .pcf_requested = MQIACH_CHANNEL_INSTANCE_ATTRS,
                   .success = {"AMQ8417I", "Display Channel Status details."},
                   .run = display_channel_status});
}

}  // namespace tenace::admin
