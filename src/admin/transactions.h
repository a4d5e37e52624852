#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "auth/principal.h"
#include "base/json.h"
#include "engine/status.h"

namespace tenace {
class Engine;
}

// XA branches as operators see them.
namespace tenace::admin {

// It answers with an array of branch_to_json(). Its argument is "all", or else active branches are left out.
inline constexpr char kListTransactionsVerb[] = "transactions";
// Its arguments are "commit", "back out" or "forget", and a transaction's number.
inline constexpr char kResolveTransactionVerb[] = "resolve-transaction";

inline constexpr size_t kMostDoubtsInSummary = 100;

// The oldest first, without the queues that the principal may not display. The caller checks that it may
// display the queue manager.
std::vector<BranchStatus> visible_branches(const Engine& engine, const Principal& principal,
                                           WhichBranches which);

// How long it has been in doubt. Requires that it is prepared.
int64_t doubt_seconds(const BranchStatus& branch, int64_t now_wall_ms);

// What branches in doubt hold of one queue.
struct QueueDoubt {
  uint64_t transactions = 0;
  uint64_t puts = 0;
  uint64_t gets = 0;
  uint64_t non_persistent = 0;  // Of those puts and gets.
  uint64_t oldest_seconds = 0;
};
using QueueDoubts = std::map<std::string, QueueDoubt>;
QueueDoubts doubts_by_queue(const std::vector<BranchStatus>& branches, int64_t now_wall_ms);

// "2 puts and 1 get".
std::string describe_held(uint64_t puts, uint64_t gets);
// A branch's number as DISPLAY CONN's QMURID shows it.
std::string own_unit_id(std::string number);
// As its EXTURID shows it. The null XID has empty brackets.
std::string external_unit_id(const xa::Xid& xid);

Json branch_to_json(const BranchStatus& branch, int64_t now_wall_ms);
// How many are in doubt or ended by hand, and the oldest of them.
Json summarise_doubts(const std::vector<BranchStatus>& branches, int64_t now_wall_ms);

}  // namespace tenace::admin
