// The verb behind `tenace status`.
#include "admin/transactions.h"
#include "auth/authority.h"
#include "base/reason.h"
#include "engine/engine.h"
#include "server/runtime/census.h"
#include "server/services.h"

namespace tenace {
namespace {

constexpr size_t kQueuesInStep = 10;

void answer_status(const admin::QueueManager& manager, const Principal& principal, Census census,
                   const ControlDone& done) {
  census.exact = true;
  Json failures = Json::array();
  for (const auto& [reason, count] : manager.engine.counters().failed_calls) {
    failures.push(Json::object({{"reason", reason}, {"name", reason_name(reason)}, {"count", count}}));
  }
  Json doubts = admin::summarise_doubts(
      admin::visible_branches(manager.engine, principal, WhichBranches::kPrepared), census.wall_ms);
  const size_t queues = census.queues.size();
  auto write = [census = std::move(census), failures = std::move(failures), doubts = std::move(doubts),
                connections = manager.engine.application_connection_count()] {
    Json json = census_to_json(census);
    json.set("connections", connections).set("failed_calls", failures).set("transactions", doubts);
    return json.dump();
  };
  manager.slices.compute(queues, std::move(write),
                         [done](std::string text) { done({MQRC_NONE, std::move(text), {}}); });
}

void report_status(const admin::QueueManager& manager, const Principal& principal, const ControlDone& done) {
  Engine& engine = manager.engine;
  const Status allowed =
      engine.authorize(principal, ObjectType::kQueueManager, engine.catalog().name(), kDisplayRight);
  if (!allowed.ok()) return done({allowed.reason(), allowed.error().text, {}});

  const auto may_display = [&engine, principal](const std::string& queue) {
    return check_authority(engine.catalog(), principal, {ObjectType::kQueue, queue, kDisplayRight}).ok();
  };
  CensusTaker taker(engine, WhichQueues::kAll, manager.clock.wall_ms(), manager.controls.group != nullptr);
  manager.slices.run([&manager, principal, taker, wanted = std::function(may_display), done]() mutable {
    if (taker.count(kQueuesInStep, wanted)) return true;
    answer_status(manager, principal, taker.take(), done);
    return false;
  });
}

}  // namespace

void add_status_verb(const admin::QueueManager& manager, ControlVerbs& verbs) {
  verbs.add("status", [&manager](const ControlRequest& request, const ControlDone& done) {
    report_status(manager, request.principal, done);
  });
}

}  // namespace tenace
