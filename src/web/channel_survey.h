#pragma once

#include <cstdint>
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
};

// By name. Those that the principal may not display are left out.
std::vector<ChannelSummary> summarise_channels(const admin::QueueManager& manager,
                                               const Principal& principal);

}  // namespace tenace::web
