#include "engine/event.h"

#include <algorithm>

#include "base/clock.h"

namespace tenace {
namespace {

Selector switch_for(Reason reason) {
  switch (reason) {
    case MQRC_NOT_AUTHORIZED:
    case MQRCCF_AUTHORIZED:
      return MQIA_AUTHORITY_EVENT;
    case MQRC_GET_INHIBITED:
    case MQRC_PUT_INHIBITED:
      return MQIA_INHIBIT_EVENT;
    case MQRC_ALIAS_BASE_Q_TYPE_ERROR:
    case MQRC_UNKNOWN_ALIAS_BASE_Q:
    case MQRC_UNKNOWN_OBJECT_NAME:
      return MQIA_LOCAL_EVENT;
    case MQRC_Q_TYPE_ERROR:
    case MQRC_UNKNOWN_REMOTE_Q_MGR:
    case MQRC_XMIT_Q_TYPE_ERROR:
    case MQRC_XMIT_Q_USAGE_ERROR:
    case MQRC_REMOTE_Q_NAME_ERROR:
    case MQRC_UNKNOWN_XMIT_Q:
    case MQRC_UNKNOWN_DEF_XMIT_Q:
    case MQRC_DEF_XMIT_Q_TYPE_ERROR:
    case MQRC_DEF_XMIT_Q_USAGE_ERROR:
      return MQIA_REMOTE_EVENT;
    case MQRC_Q_MGR_ACTIVE:
    case MQRC_Q_MGR_NOT_ACTIVE:
      return MQIA_START_STOP_EVENT;
    case MQRC_CHANNEL_STARTED:
    case MQRC_CHANNEL_STOPPED:
    case MQRC_CHANNEL_STOPPED_BY_USER:
    case MQRC_CHANNEL_CONV_ERROR:
    case MQRC_CHANNEL_BLOCKED:
    case MQRC_CHANNEL_BLOCKED_WARNING:
    case MQRC_CHANNEL_NOT_AVAILABLE:
      return MQIA_CHANNEL_EVENT;
    case MQRC_CHANNEL_SSL_ERROR:
      return MQIA_SSL_EVENT;
    default:
      return 0;
  }
}

bool is_statistics(int32_t command) {
  return command == MQCMD_STATISTICS_MQI || command == MQCMD_STATISTICS_Q ||
         command == MQCMD_STATISTICS_CHANNEL;
}

}  // namespace

Event::Event(int32_t command, Reason reason) {
  const bool is_of_administration = command == MQCMD_CONFIG_EVENT || command == MQCMD_COMMAND_EVENT;
  const bool is_figures = is_statistics(command) || command == MQCMD_NONE;
  pcf_.type = is_figures ? MQCFT_STATISTICS : MQCFT_EVENT;
  pcf_.version = is_figures ? MQCFH_VERSION_3 : is_of_administration ? MQCFH_VERSION_2 : MQCFH_VERSION_1;
  pcf_.command = command;
  pcf_.completion = is_figures || is_of_administration ? MQCC_OK : MQCC_WARNING;
  pcf_.reason = reason;
}

Event& Event::add(PcfParameter parameter) {
  if (group_ != SIZE_MAX) ++pcf_.parameters[group_].numbers.front();
  pcf_.parameters.push_back(std::move(parameter));
  return *this;
}

Event& Event::count(Selector selector, uint64_t value) {
  return integer(selector, static_cast<int32_t>(std::min<uint64_t>(value, INT32_MAX)));
}

Event& Event::text(Selector selector, std::string_view value, size_t width) {
  // Not inside a character, which no reader could convert.
  size_t length = std::min(value.size(), width);
  while (length > 0 && length < value.size() && (static_cast<uint8_t>(value[length]) & 0xC0) == 0x80)
    --length;
  return add(PcfParameter::text(selector, std::string(value.substr(0, length)), width));
}

Event& Event::group(Selector selector) {
  group_ = pcf_.parameters.size();
  pcf_.parameters.push_back({MQCFT_GROUP, selector, {0}});
  return *this;
}

std::string_view Event::queue() const {
  switch (pcf_.command) {
    case MQCMD_Q_MGR_EVENT:
      return kQueueManagerEventQueue;
    case MQCMD_PERFM_EVENT:
      return "SYSTEM.ADMIN.PERFM.EVENT";
    case MQCMD_CHANNEL_EVENT:
      return "SYSTEM.ADMIN.CHANNEL.EVENT";
    case MQCMD_CONFIG_EVENT:
      return "SYSTEM.ADMIN.CONFIG.EVENT";
    case MQCMD_COMMAND_EVENT:
      return "SYSTEM.ADMIN.COMMAND.EVENT";
    default:
      return is_statistics(pcf_.command) ? "SYSTEM.ADMIN.STATISTICS.QUEUE" : "";
  }
}

bool wants_event(const Catalog& catalog, Reason reason) {
  const Selector setting = switch_for(reason);
  return setting == 0 || catalog.queue_manager().number(setting) != MQEVR_DISABLED;
}

bool is_of_broken_route(Reason reason) {
  return switch_for(reason) == MQIA_LOCAL_EVENT || switch_for(reason) == MQIA_REMOTE_EVENT;
}

Event statistics_event(int32_t command, const Catalog& catalog, const Interval& interval) {
  return Event(command)
      .text(MQCAMO_START_DATE, format_utc(interval.start_wall_ms, "%Y-%m-%d"), MQ_DATE_LENGTH)
      .text(MQCAMO_START_TIME, format_utc(interval.start_wall_ms, "%H.%M.%S"), MQ_TIME_LENGTH)
      .text(MQCAMO_END_DATE, format_utc(interval.end_wall_ms, "%Y-%m-%d"), MQ_DATE_LENGTH)
      .text(MQCAMO_END_TIME, format_utc(interval.end_wall_ms, "%H.%M.%S"), MQ_TIME_LENGTH)
      .integer(MQIA_COMMAND_LEVEL, catalog.queue_manager().number(MQIA_COMMAND_LEVEL));
}

bool is_collected(const Catalog& catalog, const Object& object, Selector setting) {
  const int32_t general = catalog.queue_manager().number(setting);
  const int32_t own = object.find(setting) != nullptr ? object.number(setting) : MQMON_Q_MGR;
  return general != MQMON_NONE && (own == MQMON_Q_MGR ? general : own) != MQMON_OFF;
}

}  // namespace tenace
