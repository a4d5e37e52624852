#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mqi/connection/client_settings.h"
#include "mqi/connection/link.h"

namespace tenace {

enum class Sharing : uint8_t { kNone, kBlock, kNoBlock };
enum class Reconnect : uint8_t { kNever, kAnyQueueManager, kSameQueueManager };

// What an MQCONN asks for, with the environment taken into account.
struct ConnectPlan {
  std::vector<ConnectTarget> targets;  // To try in turn. Never empty. A local one after channels is for when
                                       // they lead to another queue manager.
  Sharing sharing = Sharing::kNone;
  // Equal for two plans that lead to the same place.
  std::string destination;
  ReconnectTimers timers;
};

// `options` is the caller's MQCNO, or null for MQCONN.
Result<ConnectPlan> plan_connection(const std::string& queue_manager, const void* options);

struct Connected {
  std::unique_ptr<Link> link;
  const ConnectTarget* target;  // In the plan.
};
Result<Connected> follow_plan(const ConnectPlan& plan);
// One round of it, which gives each address `reach_ms` to answer.
Result<Connected> try_each_target(const ConnectPlan& plan, int64_t reach_ms);

Reconnect reconnect_policy(const ConnectTarget& target);

}  // namespace tenace
