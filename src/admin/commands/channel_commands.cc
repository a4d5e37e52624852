#include <fmt/core.h>

#include "admin/handlers.h"
#include "auth/rights.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

using namespace rows;

constexpr Kinds kMessageChannels = kSdr | kSvr | kRcvr | kRqstr | kClussdr | kClusrcvr;
constexpr Kinds kSendingChannels = kSdr | kSvr | kClussdr;
constexpr int32_t kDefaultPingLength = 16;

constexpr Word kStopModes[] = {
    {"QUIESCE", MQMODE_QUIESCE}, {"FORCE", MQMODE_FORCE}, {"TERMINATE", MQMODE_TERMINATE}};
constexpr Word kStatesAfterStop[] = {{"STOPPED", MQCHS_STOPPED}, {"INACTIVE", MQCHS_INACTIVE}};
constexpr Word kResolutions[] = {{"COMMIT", MQIDO_COMMIT}, {"BACKOUT", MQIDO_BACKOUT}};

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

// The channel that the command names, if its type is among `allowed` and something runs channels of that
// type.
Result<Object> controlled_channel(const Request& request, uint32_t rights, Kinds allowed) {
  const Controls& controls = request.manager.controls;
  const Result<const Object*> defined = named_object(request, ObjectType::kChannel, rights);
  std::optional<Object> channel;
  if (controls.message_channels && defined.reason() != MQRC_NOT_AUTHORIZED)
    channel = controls.message_channels->definition(request.command.name);
  if (!channel) {
    TENACE_TRY(defined);
    channel = **defined;
  }
  const Kind& kind = channel->kind();
  if ((kind.bit & allowed) == 0) {
    return Error{
        MQRCCF_CHANNEL_TYPE_ERROR,
        fmt::format("{} does not apply to the {} channel {}{}{}.", request.command.spec->verb,
                    kind.subtype_word, channel->name(), kind.no_effect.empty() ? "" : ": ", kind.no_effect)};
  }
  if (kind.bit == kSvrconn ? !controls.client_channels : !controls.message_channels) {
    return Error{MQRCCF_CHL_SYSTEM_NOT_ACTIVE, "Channels do not run in this queue manager."};
  }
  return *channel;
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
  TENACE_ASSIGN(const Object channel,
                controlled_channel(request, kControlRight, kMessageChannels | kSvrconn));
  control_for(request, channel).start(channel, forgiving(request, MQRCCF_CHANNEL_IN_USE, done));
  return {};
}

Status stop_channel(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object channel,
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
  control_for(request, channel).stop(channel, stop, forgiving(request, MQRCCF_CHANNEL_NOT_ACTIVE, done));
  return {};
}

Status ping_channel(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object channel, controlled_channel(request, kControlRight, kSendingChannels));
  request.manager.controls.message_channels->ping(
      channel, request.command.number(MQIACH_DATA_COUNT, kDefaultPingLength), done);
  return {};
}

Status reset_channel(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object channel, controlled_channel(request, kControlExtendedRight, kMessageChannels));
  request.manager.controls.message_channels->reset(
      channel, request.command.number(MQIACH_MSG_SEQUENCE_NUMBER, 1), done);
  return {};
}

Status resolve_channel(const Request& request, const Completion& done) {
  if (!find_value(request.command.options, MQIACH_IN_DOUBT)) {
    return Error{MQRCCF_INDOUBT_VALUE_ERROR, "RESOLVE CHANNEL needs ACTION(COMMIT) or ACTION(BACKOUT)."};
  }
  TENACE_ASSIGN(const Object channel, controlled_channel(request, kControlExtendedRight, kSendingChannels));
  request.manager.controls.message_channels->resolve(
      channel, request.command.number(MQIACH_IN_DOUBT) == MQIDO_COMMIT, request.principal.user, done);
  return {};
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
}

}  // namespace tenace::admin
