#include "admin/bridge_status.h"

#include "auth/authority.h"
#include "auth/rights.h"
#include "engine/engine.h"

namespace tenace::admin {

std::vector<BridgeStatus> bridge_statuses(const Engine& engine, const Principal& principal) {
  std::vector<BridgeStatus> statuses;
  for (const BridgeLane& lane : bridge_lanes(engine.catalog())) {
    if (!check_authority(engine.catalog(), principal, {ObjectType::kQueue, lane.name, kDisplayRight}).ok())
      continue;
    const QueueStatus ledger = engine.queue_status(lane.name).value_or(QueueStatus());
    BridgeStatus& status = statuses.emplace_back(BridgeStatus{lane, ledger.input_handles > 0, ledger.gets});
    if (!lane.outbound()) continue;
    status.waiting = 0;
    for (const BridgedQueue& queue : lane.queues) {
      const QueueStatus source = engine.queue_status(queue.source).value_or(QueueStatus());
      *status.waiting += source.persistent_depth + source.non_persistent_depth;
    }
  }
  return statuses;
}

}  // namespace tenace::admin
