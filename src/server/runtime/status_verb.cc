// The verb behind `tenace status`.
#include "auth/authority.h"
#include "base/reason.h"
#include "engine/engine.h"
#include "server/runtime/census.h"
#include "server/services.h"

namespace tenace {
namespace {

ControlReply report_status(const admin::QueueManager& manager, const Principal& principal) {
  Engine& engine = manager.engine;
  const Status allowed =
      engine.authorize(principal, ObjectType::kQueueManager, engine.catalog().name(), kDisplayRight);
  if (!allowed.ok()) return {allowed.reason(), allowed.error().text, {}};

  Census census =
      take_census(engine, WhichQueues::kAll, manager.clock.wall_ms(), manager.controls.group != nullptr);
  census.exact = true;
  std::erase_if(census.queues, [&](const QueueCount& queue) {
    return !check_authority(engine.catalog(), principal, {ObjectType::kQueue, queue.name, kDisplayRight})
                .ok();
  });
  Json failures = Json::array();
  for (const auto& [reason, count] : engine.counters().failed_calls) {
    failures.push(Json::object({{"reason", reason}, {"name", reason_name(reason)}, {"count", count}}));
  }
  Json json = census_to_json(census);
  json.set("connections", engine.application_connection_count()).set("failed_calls", std::move(failures));
  return {MQRC_NONE, json.dump(), {}};
}

}  // namespace

void add_status_verb(const admin::QueueManager& manager, ControlVerbs& verbs) {
  verbs.add("status", [&manager](const ControlRequest& request, const ControlDone& done) {
    done(report_status(manager, request.principal));
  });
}

}  // namespace tenace
