#pragma once

#include <vector>

#include "admin/command.h"
#include "catalog/cluster/record.h"

namespace tenace::admin {

// One cluster receiver that a queue manager knows of, its own too.
struct ClusterMember {
  // Its version is 0 if it stands for a manual sender whose partner has not told of itself.
  ClusterRecord record;
  int32_t channel_state = MQCHS_INACTIVE;
  std::string cause;  // Why its channel does not run.
};

// By member, and then by channel.
std::vector<ClusterMember> cluster_members(const QueueManager& manager);

}  // namespace tenace::admin
