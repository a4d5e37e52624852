#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "admin/command.h"

namespace tenace::web {

// A channel's definition, with all its instances taken together.
struct ChannelSummary {
  const Object* definition;
  std::string_view state = "inactive";  // "running" if any instance runs.
  size_t running = 0;
  uint64_t messages = 0;
  bool in_doubt = false;
  std::string cause;             // Why it is retrying or stopped, if that is known.
  int64_t next_try_wall_ms = 0;  // 0 unless it waits to retry.
};

std::map<std::string, std::vector<ChannelStatus>> statuses_by_channel(const admin::QueueManager& manager);
ChannelSummary summarise_channel(const Object& definition, const std::vector<ChannelStatus>& instances);

// By name. Those that the principal may not display are left out.
std::vector<ChannelSummary> summarise_channels(const admin::QueueManager& manager,
                                               const Principal& principal);

}  // namespace tenace::web
