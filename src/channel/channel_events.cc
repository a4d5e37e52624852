#include "channel/channel_events.h"

#include <algorithm>
#include <charconv>

namespace tenace::mca {
namespace {

struct FailureEvent {
  std::string_view log_id;
  Reason reason;
  int32_t qualifier;
};

constexpr FailureEvent kFailureEvents[] = {
    {"AMQ9631", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_CIPHER_SPEC_ERROR},
    {"AMQ9635", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_CIPHER_SPEC_ERROR},
    {"AMQ9639", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_CIPHER_SPEC_ERROR},
    {"AMQ9641", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_CIPHER_SPEC_ERROR},
    {"AMQ9633", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_HANDSHAKE_ERROR},
    {"AMQ9660", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_HANDSHAKE_ERROR},
    {"AMQ9636", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_PEER_NAME_ERROR},
    {"AMQ9637", MQRC_CHANNEL_SSL_ERROR, MQRQ_SSL_CLIENT_AUTH_ERROR},
    {"AMQ9489", MQRC_CHANNEL_NOT_AVAILABLE, MQRQ_SVRCONN_INST_LIMIT},
    {"AMQ9490", MQRC_CHANNEL_NOT_AVAILABLE, MQRQ_CLIENT_INST_LIMIT},
    {"AMQ9513", MQRC_CHANNEL_NOT_AVAILABLE, MQRQ_MAX_CHANNELS},
};

Event channel_event(Reason reason, const ChannelEnd& end, int32_t qualifier = 0) {
  Event event(MQCMD_CHANNEL_EVENT, reason);
  if (qualifier != 0) event.integer(MQIACF_REASON_QUALIFIER, qualifier);
  return event.text_if_any(MQCACH_CHANNEL_NAME, end.channel, MQ_CHANNEL_NAME_LENGTH)
      .text_if_any(MQCACH_XMIT_Q_NAME, end.transmission_queue, MQ_Q_NAME_LENGTH)
      .text_if_any(MQCACH_CONNECTION_NAME, end.address, MQ_CONN_NAME_LENGTH);
}

// The digits of AMQ9208 become 0x20009208. One of Tenace's own ids has no such form.
int32_t error_identifier(std::string_view log_id) {
  int32_t digits = 0;
  if (!log_id.starts_with("AMQ")) return 0;
  std::from_chars(log_id.data() + 3, log_id.data() + log_id.size(), digits, 16);
  return 0x2000'0000 | digits;
}

bool wants_routine_events(const Engine& engine) {
  return engine.catalog().queue_manager().number(MQIA_CHANNEL_EVENT) == MQEVR_ENABLED;
}

}  // namespace

void report_started(Engine& engine, const ChannelEnd& end) {
  if (wants_routine_events(engine)) engine.raise({channel_event(MQRC_CHANNEL_STARTED, end)});
}

void report_stopped(Engine& engine, const ChannelEnd& end, int32_t qualifier, std::string_view log_id) {
  if (qualifier == MQRQ_CHANNEL_STOPPED_OK && !wants_routine_events(engine)) return;
  constexpr size_t kInsertBytes = 128;
  engine.raise({channel_event(MQRC_CHANNEL_STOPPED, end, qualifier)
                    .integer(MQIACF_ERROR_IDENTIFIER, error_identifier(log_id))
                    .integer(MQIACF_AUX_ERROR_DATA_INT_1, 0)
                    .integer(MQIACF_AUX_ERROR_DATA_INT_2, 0)
                    .text(MQCACF_AUX_ERROR_DATA_STR_1, end.channel, kInsertBytes)
                    .text(MQCACF_AUX_ERROR_DATA_STR_2, end.partner, kInsertBytes)
                    .text(MQCACF_AUX_ERROR_DATA_STR_3, end.address, kInsertBytes)});
}

void report_stopped_by_user(Engine& engine, const ChannelEnd& end) {
  engine.raise({channel_event(MQRC_CHANNEL_STOPPED_BY_USER, end, MQRQ_CHANNEL_STOPPED_DISABLED)});
}

void report_conversion_failure(Engine& engine, const ChannelEnd& end, Reason reason,
                               std::string_view format) {
  engine.raise({channel_event(MQRC_CHANNEL_CONV_ERROR, end)
                    .integer(MQIACF_CONV_REASON_CODE, reason)
                    .text(MQCACH_FORMAT_NAME, format, MQ_FORMAT_LENGTH)});
}

void report_blocked(Engine& engine, const ChannelEnd& end, int32_t qualifier, bool is_warning) {
  engine.raise(
      {channel_event(is_warning ? MQRC_CHANNEL_BLOCKED_WARNING : MQRC_CHANNEL_BLOCKED, end, qualifier)
           .text_if_any(MQCA_REMOTE_Q_MGR_NAME, end.partner, MQ_Q_MGR_NAME_LENGTH)
           .text_if_any(MQCACH_CLIENT_USER_ID, end.user,
                        std::min<size_t>(end.user.size(), MQ_CLIENT_USER_ID_LENGTH))});
}

void report_failure(Engine& engine, const ChannelEnd& end, std::string_view log_id) {
  const auto* found = std::ranges::find(kFailureEvents, log_id, &FailureEvent::log_id);
  if (found != std::end(kFailureEvents)) engine.raise({channel_event(found->reason, end, found->qualifier)});
}

ChannelTally& ChannelTally::operator+=(const ChannelTally& other) {
  for (const auto count :
       {&ChannelTally::messages, &ChannelTally::bytes, &ChannelTally::full_batches,
        &ChannelTally::incomplete_batches, &ChannelTally::batched_messages, &ChannelTally::put_retries}) {
    this->*count += other.*count;
  }
  return *this;
}

void report_statistics(Engine& engine, const Interval& interval, const std::vector<ChannelReport>& reports) {
  for (size_t first = 0; first < reports.size(); first += kMaxStatisticsGroups) {
    const auto some =
        std::span(reports).subspan(first, std::min(kMaxStatisticsGroups, reports.size() - first));
    Event event = statistics_event(MQCMD_STATISTICS_CHANNEL, engine.catalog(), interval);
    event.count(MQIAMO_OBJECT_COUNT, some.size());
    for (const auto& [end, type, tally] : some) {
      event.group(MQGACF_CHL_STATISTICS_DATA)
          .text(MQCACH_CHANNEL_NAME, end.channel, MQ_CHANNEL_NAME_LENGTH)
          .integer(MQIACH_CHANNEL_TYPE, type)
          .text(MQCA_REMOTE_Q_MGR_NAME, end.partner, MQ_Q_MGR_NAME_LENGTH)
          .text(MQCACH_CONNECTION_NAME, end.address, MQ_CONN_NAME_LENGTH)
          .count(MQIAMO_MSGS, tally.messages)
          .add({MQCFT_INTEGER64, MQIAMO64_BYTES, {static_cast<int64_t>(tally.bytes)}})
          .count(MQIAMO_FULL_BATCHES, tally.full_batches)
          .count(MQIAMO_INCOMPLETE_BATCHES, tally.incomplete_batches)
          .count(
              MQIAMO_AVG_BATCH_SIZE,
              tally.batched_messages / std::max<uint64_t>(tally.full_batches + tally.incomplete_batches, 1))
          .count(MQIAMO_PUT_RETRIES, tally.put_retries);
    }
    engine.raise({event});
  }
}

}  // namespace tenace::mca
