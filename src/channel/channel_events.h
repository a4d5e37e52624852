#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/engine.h"

// Channel and TLS events, and channel statistics.
namespace tenace::mca {

// One end of a channel, and whom it faces. What is not known is empty.
struct ChannelEnd {
  std::string channel;
  std::string address;
  std::string transmission_queue;
  std::string partner;  // A queue manager.
  std::string user;     // As a client asserts it.
};

void report_started(Engine& engine, const ChannelEnd& end);
// `qualifier` is an MQRQ_CHANNEL_STOPPED_*; `log_id` is that of the entry in the error log.
void report_stopped(Engine& engine, const ChannelEnd& end, int32_t qualifier, std::string_view log_id);
void report_stopped_by_user(Engine& engine, const ChannelEnd& end);
void report_conversion_failure(Engine& engine, const ChannelEnd& end, Reason reason, std::string_view format);
// `qualifier` is an MQRQ_CHANNEL_BLOCKED_*. With `is_warning` the rule said WARN(YES).
void report_blocked(Engine& engine, const ChannelEnd& end, int32_t qualifier, bool is_warning);
// For a connection that was refused, or a call that failed. It raises an event if the log's id is one of TLS
// or of a limit on instances.
void report_failure(Engine& engine, const ChannelEnd& end, std::string_view log_id);

// What a channel has moved for one partner.
struct ChannelTally {
  uint64_t messages = 0;
  uint64_t bytes = 0;
  uint64_t full_batches = 0;
  uint64_t incomplete_batches = 0;
  uint64_t batched_messages = 0;
  uint64_t put_retries = 0;

  ChannelTally& operator+=(const ChannelTally& other);
  bool operator==(const ChannelTally&) const = default;
};

struct ChannelReport {
  ChannelEnd end;
  int32_t type = 0;
  ChannelTally tally;
};
void report_statistics(Engine& engine, const Interval& interval, const std::vector<ChannelReport>& reports);

}  // namespace tenace::mca
