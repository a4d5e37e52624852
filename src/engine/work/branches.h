#pragma once

#include <map>
#include <set>

#include "engine/work/branch_record.h"
#include "engine/work/work_table.h"

namespace tenace::core {

// A unit of work that a transaction manager ends.
struct Branch {
  enum class Link : uint8_t { kWorking, kSuspended, kEnded };

  BranchStatus status;         // Its queues are filled in when it is prepared.
  UnitOfWork* work = nullptr;  // Null once an operator has ended it.
  std::map<ConnectionId, Link> links;

  // Whether a connection has yet to end its part.
  bool is_in_use() const;
};

// The XA branches, and what each step of one writes to the log. The caller checks that the step is allowed. A
// step shows at once; what it returns is as for WorkTable::commit(), and nothing may be said before that is
// over.
class Branches {
 public:
  using Table = std::map<xa::Xid, Branch>;

  Branches(WorkTable& work, Messages& messages, const Clock& clock, Logger& logger)
      : work_(work),
        messages_(messages),
        clock_(clock),
        logger_(logger),
        first_second_(clock.wall_ms() / 1000) {}

  const Table& all() const { return table_; }
  Branch* find(const xa::Xid& xid);
  // Those that the connection has worked in.
  std::vector<const Branch*> of(ConnectionId connection) const;
  BranchStatus status_of(const Branch& branch) const;

  Branch& begin(const xa::Xid& xid, const ConnectRequest& caller);
  // While the link is kWorking, the owner's calls under syncpoint join the branch.
  void link(Branch& branch, WorkOwner& owner, Branch::Link link);
  // The connection is gone. What it has not prepared is backed out, or can only be.
  void leave(WorkOwner& owner);

  UnitOfWork* prepare(Branch& branch);
  // The branch is gone when this returns.
  UnitOfWork* finish(Branch& branch, bool commit);
  // Ends a prepared branch's work, and remembers that until forget().
  UnitOfWork* finish_by_hand(Branch& branch, bool commit, std::string_view cause);
  UnitOfWork* forget(Branch& branch);
  // Writes a change that changes nothing. Once that is durable, what all() showed is true of the queue
  // manager, and not only of an instance that has lost its place in the group.
  UnitOfWork* confirm();

  // What a restart found. The caller adds the messages to its work, and then calls on_restored().
  Branch& restore(BranchStatus status);
  void on_restored(Branch& branch) { branch.status = status_of(branch); }

 private:
  void erase(Branch& branch);

  WorkTable& work_;
  Messages& messages_;
  const Clock& clock_;
  Logger& logger_;
  Table table_;
  std::set<std::pair<ConnectionId, xa::Xid>> by_connection_;
  // Both are in a branch's number, so that one noted before a restart names no other branch after it.
  int64_t first_second_;
  uint64_t last_number_ = 0;
};

}  // namespace tenace::core
