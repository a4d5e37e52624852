// The verb behind `tenace explain` and `tenace audit`.
#include "audit/snapshot.h"
#include "auth/rights.h"
#include "engine/engine.h"
#include "server/services.h"

namespace tenace {
namespace {

// A partial view would show sound routes as broken, so it is all or nothing.
Status may_see_all_routes(Engine& engine, const Principal& principal) {
  for (const ObjectType type :
       {ObjectType::kQueueManager, ObjectType::kQueue, ObjectType::kChannel, ObjectType::kTopic}) {
    for (const auto& [name, object] : engine.catalog().all(type)) {
      TENACE_TRY(engine.authorize(principal, type, name, kDisplayRight));
    }
  }
  return {};
}

ControlReply snapshot_for(Engine& engine, const Principal& principal) {
  if (const Status allowed = may_see_all_routes(engine, principal); !allowed.ok()) {
    return {allowed.reason(), allowed.error().text, {}};
  }
  audit::LiveFacts facts{.defaulted_puts = engine.counters().defaulted_puts,
                         .unstated_puts = engine.counters().unstated_puts};
  for (const QueueStatus& queue : engine.queue_statuses()) {
    if (queue.non_persistent_depth > 0) facts.non_persistent_depths[queue.name] = queue.non_persistent_depth;
  }
  return {MQRC_NONE, "", audit::encode_snapshot(engine.catalog(), facts)};
}

}  // namespace

void add_snapshot_verb(Engine& engine, ControlVerbs& verbs) {
  verbs.add(audit::kSnapshotVerb, [&engine](const ControlRequest& request, const ControlDone& done) {
    done(snapshot_for(engine, request.principal));
  });
}

}  // namespace tenace
