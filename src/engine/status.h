#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/indicator.h"
#include "engine/activity.h"
#include "engine/calls.h"

// What the engine tells administration about itself.
namespace tenace {

// Where delayed messages wait. Only the engine adds to it, since they are delivered with no further check of
// authority.
inline constexpr std::string_view kDelayQueue = "SYSTEM.DDELAY.LOCAL.QUEUE";

struct QueueStatus {
  std::string name;
  // Their sum is CURDEPTH: uncommitted puts count, uncommitted gets do not.
  uint64_t persistent_depth = 0;
  uint64_t non_persistent_depth = 0;
  uint64_t uncommitted = 0;
  uint64_t non_persistent_held = 0;  // Got in an open unit of work: not in the depth, yet lost by a restart.
  int32_t input_handles = 0;
  int32_t output_handles = 0;
  int64_t last_put_wall_ms = 0;  // 0 for never, since the start.
  int64_t last_get_wall_ms = 0;
  int64_t oldest_put_wall_ms = 0;  // 0 when empty.
  uint64_t puts = 0;
  uint64_t gets = 0;
  bool temporary = false;
  uint64_t non_persistent_in_doubt = 0;  // Put or got by prepared work. Not even NPMCLASS(HIGH) keeps them.
  uint64_t bytes = 0;                    // As MAXFSIZE counts them.
  Indicator queue_time_us;               // How long the messages that were got had waited.
};

// kOccupied is for those that have messages. The others then cost nothing.
enum class WhichQueues : uint8_t { kAll, kOccupied };

// Of a subscription, or of a handle that publishes. Since the start.
struct Publications {
  uint64_t count = 0;
  int64_t last_wall_ms = 0;
};

struct HandleStatus {
  HandleId id;
  int32_t object_type;
  std::string name;            // As opened.
  std::string resolved_queue;  // The local or transmission queue behind it.
  int32_t options;
  bool waiting;
  bool reads_ahead = false;
  std::string topic_string;  // If it leads to a topic.
  std::string subscription;  // Its name, if the handle is from an MQSUB.
  Publications publications;
};

// The numbers are stored. The last two are X/Open's heuristic outcomes.
enum class BranchState : uint8_t { kActive = 0, kPrepared = 1, kCommittedByHand = 2, kBackedOutByHand = 3 };

// A branch of an XA transaction.
struct BranchStatus {
  struct QueueUse {
    std::string name;
    uint64_t puts = 0;
    uint64_t gets = 0;
    uint64_t non_persistent = 0;  // Of those.
  };

  xa::Xid xid;
  std::string number;  // What operators call it: "1798705600,3".
  BranchState state = BranchState::kActive;
  std::string user;  // Who began it.
  std::string application;
  int64_t started_wall_ms = 0;
  int64_t prepared_wall_ms = 0;
  std::vector<QueueUse> queues;           // What it holds, by name.
  std::vector<ConnectionId> connections;  // Those that have worked in it, and are still there.
};

// kPrepared leaves out the active ones, whose messages would have to be counted.
enum class WhichBranches : uint8_t { kAll, kPrepared };

struct ConnectionStatus {
  ConnectionId id;
  ConnectRequest request;
  uint64_t uncommitted;
  std::vector<HandleStatus> handles;
  std::optional<BranchStatus> branch;  // The newest that it has worked in and that is not finished.
  int64_t work_started_wall_ms = 0;    // Of its own unit of work, if it has one.
};

struct SubscriptionStatus {
  ConnectionId active_connection = 0;  // 0 if no handle has it open.
  Publications publications;
  int64_t resumed_wall_ms = 0;  // Of the last MQSUB since the start.
};

struct Counters {
  uint64_t steps = 0;  // How many messages, subscriptions and waiters the engine has looked at.
  std::map<Reason, uint64_t> failed_calls;
  // Puts that left persistence to DEFPSIST, by application and the queue it opened. Past
  // kMaxDefaultedPutKeys pairs, new ones are counted under ("*", "*").
  std::map<std::pair<std::string, std::string>, uint64_t> defaulted_puts;
  // Puts with PutRequest::persistence_unstated, by user and queue, with the same limit.
  std::map<std::pair<std::string, std::string>, uint64_t> unstated_puts;
};

// What Engine::recover() found on one queue.
struct RecoveredQueue {
  std::string name;
  uint64_t persistent = 0;
  uint64_t kept_non_persistent = 0;
};

}  // namespace tenace
