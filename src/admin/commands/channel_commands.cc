#include <algorithm>

#include <fmt/core.h>

#include "admin/handlers.h"
#include "auth/rights.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

using namespace rows;

constexpr Kinds kMessageChannels = kSdr | kSvr | kRcvr | kRqstr;
constexpr int32_t kDefaultPingLength = 16;

constexpr Word kStopModes[] = {
    {"QUIESCE", MQMODE_QUIESCE}, {"FORCE", MQMODE_FORCE}, {"TERMINATE", MQMODE_TERMINATE}};
constexpr Word kStatesAfterStop[] = {{"STOPPED", MQCHS_STOPPED}, {"INACTIVE", MQCHS_INACTIVE}};
constexpr Word kResolutions[] = {{"COMMIT", MQIDO_COMMIT}, {"BACKOUT", MQIDO_BACKOUT}};
constexpr Word kInstanceTypes[] = {{"CURRENT", MQOT_CURRENT_CHANNEL}, {"SAVED", MQOT_SAVED_CHANNEL}};
constexpr Word kChannelStates[] = {{"INACTIVE", MQCHS_INACTIVE}, {"BINDING", MQCHS_BINDING},
                                   {"STARTING", MQCHS_STARTING}, {"RUNNING", MQCHS_RUNNING},
                                   {"STOPPING", MQCHS_STOPPING}, {"RETRYING", MQCHS_RETRYING},
                                   {"STOPPED", MQCHS_STOPPED},   {"REQUESTING", MQCHS_REQUESTING},
                                   {"PAUSED", MQCHS_PAUSED},     {"INITIALIZING", MQCHS_INITIALIZING}};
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

constexpr Row kStartOptions[] = {kIgnoreState};
constexpr Row kStopOptions[] = {
    kIgnoreState,
    choice("MODE", MQIACF_MODE, kAny, kStopModes),
    choice("STATUS", MQIACH_CHANNEL_STATUS, kAny, kStatesAfterStop),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    object_name("QMNAME", MQCA_Q_MGR_NAME, kAny),
};
constexpr Row kPingOptions[] = {number("DATALEN", MQIACH_DATA_COUNT, kAny, 16, 32768, kDefaultPingLength)};
constexpr Row kResetOptions[] = {number("SEQNUM", MQIACH_MSG_SEQUENCE_NUMBER, kAny, 1, kNineNines, 1)};
constexpr Row kResolveOptions[] = {choice("ACTION", MQIACH_IN_DOUBT, kAny, kResolutions)};
constexpr Row kChannelStatusOptions[] = {
    flag("CURRENT", MQIACH_CHANNEL_INSTANCE_TYPE, kAny, kInstanceTypes, MQOT_CURRENT_CHANNEL),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    text("XMITQ", MQCACH_XMIT_Q_NAME, kAny, MQ_Q_NAME_LENGTH),
    choice("CHLTYPE", MQIACH_CHANNEL_TYPE, kAny, kChannelTypes),
};

constexpr std::string_view kUncollectedOfChannels[] = {
    "BUFSRCVD", "BUFSSENT", "COMPHDR",  "COMPRATE", "COMPTIME", "EXITTIME", "JOBNAME",
    "KAINT",    "MCASTAT",  "MONCHL",   "NETTIME",  "RPRODUCT", "RVERSION", "SECPROT",
    "SSLCERTI", "SSLKEYDA", "SSLKEYTI", "SSLRKEYS", "STATCHL",  "XBATCHSZ", "XQTIME"};

constexpr Row kChannelStatusFields[] = {
    text("CHANNEL", MQCACH_CHANNEL_NAME, kAny, MQ_CHANNEL_NAME_LENGTH),
    choice("CHLTYPE", MQIACH_CHANNEL_TYPE, kAny, kChannelTypes),
    count("BATCHES", MQIACH_BATCHES),
    count("BATCHSZ", MQIACH_BATCH_SIZE),
    count("BYTSRCVD", MQIACH_BYTES_RECEIVED),
    count("BYTSSENT", MQIACH_BYTES_SENT),
    text("CHSTADA", MQCACH_CHANNEL_START_DATE, kAny, MQ_DATE_LENGTH),
    text("CHSTATI", MQCACH_CHANNEL_START_TIME, kAny, MQ_TIME_LENGTH),
    choice("COMPMSG", MQIACH_MSG_COMPRESSION, kAny, kDataCompression).list_of(2),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    text("CURLUWID", MQCACH_CURRENT_LUWID, kAny, MQ_LUWID_LENGTH),
    count("CURMSGS", MQIACH_CURRENT_MSGS),
    flag("CURRENT", MQIACH_CHANNEL_INSTANCE_TYPE, kAny, kInstanceTypes, MQOT_CURRENT_CHANNEL),
    count("CURSEQNO", MQIACH_CURRENT_SEQ_NUMBER),
    count("CURSHCNV", MQIACH_CURRENT_SHARING_CONVS),
    count("HBINT", MQIACH_HB_INTERVAL),
    choice("INDOUBT", MQIACH_INDOUBT_STATUS, kAny, kNoYes),
    text("LOCLADDR", MQCACH_LOCAL_ADDRESS, kAny, MQ_LOCAL_ADDRESS_LENGTH),
    count("LONGRTS", MQIACH_LONG_RETRIES_LEFT),
    text("LSTLUWID", MQCACH_LAST_LUWID, kAny, MQ_LUWID_LENGTH),
    text("LSTMSGDA", MQCACH_LAST_MSG_DATE, kAny, MQ_DATE_LENGTH),
    text("LSTMSGTI", MQCACH_LAST_MSG_TIME, kAny, MQ_TIME_LENGTH),
    count("LSTSEQNO", MQIACH_LAST_SEQ_NUMBER),
    count("MAXMSGL", MQIACH_MAX_MSG_LENGTH),
    count("MAXSHCNV", MQIACH_MAX_SHARING_CONVS),
    text("MCAUSER", MQCACH_MCA_USER_ID, kAny, 64),
    count("MSGS", MQIACH_MSGS),
    choice("NPMSPEED", MQIACH_NPM_SPEED, kAny, kSpeeds),
    text("RAPPLTAG", MQCACH_REMOTE_APPL_TAG, kAny, MQ_APPL_TAG_LENGTH),
    text("RQMNAME", MQCA_REMOTE_Q_MGR_NAME, kAny, MQ_Q_MGR_NAME_LENGTH),
    count("SHORTRTS", MQIACH_SHORT_RETRIES_LEFT),
    text("SSLCIPH", MQCACH_SSL_CIPHER_SPEC, kAny, 32),
    text("SSLPEER", MQCACH_SSL_SHORT_PEER_NAME, kAny, 256),
    choice("STATUS", MQIACH_CHANNEL_STATUS, kAny, kChannelStates),
    choice("STOPREQ", MQIACH_STOP_REQUESTED, kAny, kNoYes),
    choice("SUBSTATE", MQIACH_CHANNEL_SUBSTATE, kAny, kSubstates),
    count("XQMSGSA", MQIACH_XMITQ_MSGS_AVAILABLE),
    text("XMITQ", MQCACH_XMIT_Q_NAME, kAny, MQ_Q_NAME_LENGTH),
};

// The channel that the command names, if its type is among `allowed` and something runs channels of that
// type.
Result<const Object*> controlled_channel(const Request& request, uint32_t rights, Kinds allowed) {
  TENACE_ASSIGN(const Object* channel, named_object(request, ObjectType::kChannel, rights));
  const Kind& kind = channel->kind();
  if ((kind.bit & allowed) == 0) {
    return Error{
        MQRCCF_CHANNEL_TYPE_ERROR,
        fmt::format("{} does not apply to the {} channel {}{}{}.", request.command.spec->verb,
                    kind.subtype_word, channel->name(), kind.no_effect.empty() ? "" : ": ", kind.no_effect)};
  }
  const Controls& controls = request.manager.controls;
  if (kind.bit == kSvrconn ? !controls.client_channels : !controls.message_channels) {
    return Error{MQRCCF_CHL_SYSTEM_NOT_ACTIVE, "Channels do not run in this queue manager."};
  }
  return channel;
}

ChannelControl& control_for(const Request& request, const Object& channel) {
  const Controls& controls = request.manager.controls;
  return channel.subtype() == MQCHT_SVRCONN ? *controls.client_channels : *controls.message_channels;
}

Completion forgiving(const Request& request, Reason already_so, const Completion& done) {
  if (request.command.number(MQIACF_IGNORE_STATE) == MQIS_NO) return done;
  return [=](const Status& status) { done(status.reason() == already_so ? Status() : status); };
}

Status start_channel(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* channel,
                controlled_channel(request, kControlRight, kMessageChannels | kSvrconn));
  control_for(request, *channel).start(*channel, forgiving(request, MQRCCF_CHANNEL_IN_USE, done));
  return {};
}

Status stop_channel(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* channel,
                controlled_channel(request, kControlRight, kMessageChannels | kSvrconn));
  const Command& command = request.command;
  StopChannelRequest stop;
  stop.mode = command.number(MQIACF_MODE, MQMODE_QUIESCE);
  stop.connection_name = command.text(MQCACH_CONNECTION_NAME);
  stop.queue_manager = command.text(MQCA_Q_MGR_NAME);
  const bool some_instances = !stop.connection_name.empty() || !stop.queue_manager.empty();
  stop.status = command.number(MQIACH_CHANNEL_STATUS, some_instances ? MQCHS_INACTIVE : MQCHS_STOPPED);
  if (some_instances && stop.status == MQCHS_STOPPED) {
    return Error{MQRCCF_PARM_CONFLICT,
                 "STATUS(STOPPED) stops every instance, so it cannot go with CONNAME or QMNAME."};
  }
  control_for(request, *channel).stop(*channel, stop, forgiving(request, MQRCCF_CHANNEL_NOT_ACTIVE, done));
  return {};
}

Status ping_channel(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* channel, controlled_channel(request, kControlRight, kSdr | kSvr));
  request.manager.controls.message_channels->ping(
      *channel, request.command.number(MQIACH_DATA_COUNT, kDefaultPingLength), done);
  return {};
}

Status reset_channel(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* channel, controlled_channel(request, kControlExtendedRight, kMessageChannels));
  request.manager.controls.message_channels->reset(
      *channel, request.command.number(MQIACH_MSG_SEQUENCE_NUMBER, 1), done);
  return {};
}

Status resolve_channel(const Request& request, const Completion& done) {
  if (!find_value(request.command.options, MQIACH_IN_DOUBT)) {
    return Error{MQRCCF_INDOUBT_VALUE_ERROR, "RESOLVE CHANNEL needs ACTION(COMMIT) or ACTION(BACKOUT)."};
  }
  TENACE_ASSIGN(const Object* channel, controlled_channel(request, kControlExtendedRight, kSdr | kSvr));
  request.manager.controls.message_channels->resolve(
      *channel, request.command.number(MQIACH_IN_DOUBT) == MQIDO_COMMIT, request.principal.user, done);
  return {};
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
  if (status.type != MQCHT_SENDER && status.type != MQCHT_SERVER) return;
  record.add(MQIACH_SHORT_RETRIES_LEFT, status.short_retries_left);
  record.add(MQIACH_LONG_RETRIES_LEFT, status.long_retries_left);
  record.add(MQCACH_XMIT_Q_NAME, status.transmission_queue);
  const QueueStatus queue = engine.queue_status(status.transmission_queue).value_or(QueueStatus());
  record.add_count(MQIACH_XMITQ_MSGS_AVAILABLE, queue.persistent_depth + queue.non_persistent_depth);
}

Record describe_channel(const Engine& engine, const ChannelStatus& status, int32_t instance_type) {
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
  record.add_time(MQCACH_CHANNEL_START_DATE, MQCACH_CHANNEL_START_TIME, status.started_wall_ms);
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
    add_batch_fields(record, engine, status);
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
      listing.add_if_passes(describe_channel(request.manager.engine, status, instance_type));
    }
  }
  return listing.finish({MQRCCF_CHL_STATUS_NOT_FOUND, "Channel Status not found."});
}

}  // namespace

void add_channel_commands(std::vector<CommandSpec>& table) {
  const auto add = [&](std::string_view verb, int32_t pcf_command, std::span<const Row> options, Note success,
                       auto* start) {
    table.push_back({.verb = verb,
                     .noun = "CHANNEL",
                     .kinds = kChannels,
                     .options = options,
                     .pcf_command = pcf_command,
                     .pcf_name = MQCACH_CHANNEL_NAME,
                     .success = std::move(success),
                     .start = start});
  };
  add("START", MQCMD_START_CHANNEL, kStartOptions, {"AMQ8018I", "Start channel accepted."}, start_channel);
  add("STOP", MQCMD_STOP_CHANNEL, kStopOptions, {"AMQ8019I", "Stop channel accepted."}, stop_channel);
  add("PING", MQCMD_PING_CHANNEL, kPingOptions, {"AMQ8020I", "Ping channel complete."}, ping_channel);
  add("RESET", MQCMD_RESET_CHANNEL, kResetOptions, {"AMQ8023I", "Channel reset."}, reset_channel);
  add("RESOLVE", MQCMD_RESOLVE_CHANNEL, kResolveOptions, {"AMQ8025I", "Channel resolved."}, resolve_channel);
  table.push_back({.verb = "DISPLAY",
                   .noun = "CHSTATUS",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kChannels,
                   .options = kChannelStatusOptions,
                   .fields = fields_from(kChannelStatusFields),
                   .uncollected_fields = kUncollectedOfChannels,
                   .pcf_command = MQCMD_INQUIRE_CHANNEL_STATUS,
                   .pcf_name = MQCACH_CHANNEL_NAME,
                   .pcf_requested = MQIACH_CHANNEL_INSTANCE_ATTRS,
                   .success = {"AMQ8417I", "Display Channel Status details."},
                   .run = display_channel_status});
}

}  // namespace tenace::admin
