// The verb that tells `tenace status` of bridges.
#include "admin/bridge_status.h"
#include "base/json.h"
#include "server/services.h"

namespace tenace {

void add_bridges_verb(const admin::QueueManager& manager, ControlVerbs& verbs) {
  verbs.add(admin::kBridgesVerb, [&manager](const ControlRequest& request, const ControlDone& done) {
    Json all = Json::array();
    for (const admin::BridgeStatus& status : admin::bridge_statuses(manager.engine, request.principal)) {
      all.push(Json::object({{"name", status.lane.name},
                             {"from", status.lane.from},
                             {"to", status.lane.to},
                             {"connected", status.connected},
                             {"batches", status.batches},
                             {"waiting", status.waiting ? Json(*status.waiting) : Json()}}));
    }
    done({MQRC_NONE, all.dump()});
  });
}

}  // namespace tenace
