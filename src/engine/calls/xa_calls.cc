#include "engine/calls/xa_calls.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace tenace::core {
namespace {

using Link = Branch::Link;

bool has_valid_flags(const xa::Request& request) {
  const uint32_t flags = request.flags;
  switch (request.verb) {
    case xa::Verb::kStart:
      return (flags & ~(xa::kJoin | xa::kResume | xa::kNoWait)) == 0 &&
             std::popcount(flags & ~xa::kNoWait) <= 1;
    case xa::Verb::kEnd:
      return flags == xa::kSuccess || flags == xa::kFail || (flags & ~xa::kMigrate) == xa::kSuspend;
    case xa::Verb::kCommit:
      return (flags & ~(xa::kOnePhase | xa::kNoWait)) == 0;
    case xa::Verb::kRecover:
      return (flags & ~(xa::kStartScan | xa::kEndScan)) == 0;
    default:
      return flags == 0;
  }
}

Link link_of(const Branch& branch, ConnectionId connection) {
  const auto found = branch.links.find(connection);
  return found == branch.links.end() ? Link::kEnded : found->second;
}

}  // namespace

void XaCalls::call(ConnectionId id, const xa::Request& request, std::function<void(xa::Reply)> done) {
  const Result<Connection*> connection = connections_.find(id);
  Step step = connection.ok() ? run(**connection, request) : xa::kUnavailable;
  WorkTable::then(step.ending, [this, id, done = std::move(done), reply = std::move(step.reply),
                                waited = step.ending != nullptr]() mutable {
    if (!waited || completions_.is_admitted(id)) completions_.add(id, std::move(done), std::move(reply));
  });
}

Access XaCalls::access_to_others() const {
  return {ObjectType::kQueueManager, catalog_.name(), kControlRight};
}

XaCalls::Step XaCalls::run(Connection& connection, const xa::Request& request) {
  // No call is asynchronous, so there is none to wait for.
  if (request.verb == xa::Verb::kComplete) return xa::kWrongState;
  if (!has_valid_flags(request)) return xa::kInvalid;
  if (request.verb == xa::Verb::kClose) return close(connection);
  if (request.verb == xa::Verb::kOpen) {
    connection.owner.is_coordinated = true;
    return xa::kOk;
  }
  if (!connection.owner.is_coordinated) return xa::kWrongState;
  if (request.verb == xa::Verb::kRecover) return recover(connection, request);
  if (!request.xid.valid()) return xa::kInvalid;

  Branch* branch = branches_.find(request.xid);
  const Principal& caller = connection.request.principal;
  // Any other refusal would tell a transaction manager that the branch is over, and it would drop its record.
  if (branch != nullptr && branch->status.user != caller.user &&
      !guard_.require(caller, access_to_others()).ok())
    return xa::kUnavailable;
  if (request.verb == xa::Verb::kStart) return start(connection, request, branch);
  if (branch == nullptr) return {xa::kUnknownXid, branches_.confirm()};
  if (request.verb == xa::Verb::kEnd) return end(connection, request.flags, *branch);
  if (request.verb == xa::Verb::kForget)
    return branch->work == nullptr ? Step(xa::kOk, branches_.forget(*branch)) : xa::kUnknownXid;
  if (branch->is_in_use()) return xa::kWrongState;
  return request.verb == xa::Verb::kPrepare ? prepare(*branch) : finish(request, *branch);
}

XaCalls::Step XaCalls::close(Connection& connection) {
  for (const Branch* branch : branches_.of(connection.id)) {
    if (link_of(*branch, connection.id) != Link::kEnded) return xa::kWrongState;
  }
  connection.owner.is_coordinated = false;
  connection.recovery_scan.reset();
  return xa::kOk;
}

XaCalls::Step XaCalls::start(Connection& connection, const xa::Request& request, Branch* branch) {
  WorkOwner& owner = connection.owner;
  if (owner.is_in_branch) return xa::kWrongState;
  if (owner.current != nullptr) {
    if (!owner.current->is_empty()) return xa::kOutside;
    work_.back_out(work_.detach(owner));
  }
  if ((request.flags & (xa::kJoin | xa::kResume)) == 0) {
    if (branch != nullptr) return xa::kDuplicateXid;
    if (branches_.all().size() >= kMaxBranches) {
      log_.note("TEN2013", fmt::format("An XA transaction of {} was refused, because there are already {}. "
                                       "dspmqtrn -a lists them.",
                                       connection.describe(), kMaxBranches));
      return xa::kManagerError;
    }
    branch = &branches_.begin(request.xid, connection.request);
  } else if (branch == nullptr) {
    return xa::kUnknownXid;
  }

  const bool resumes = (request.flags & xa::kResume) != 0;
  if (branch->status.state != BranchState::kActive ||
      resumes != (link_of(*branch, connection.id) == Link::kSuspended))
    return xa::kWrongState;
  const bool doomed = branch->work->doomed;
  branches_.link(*branch, owner, doomed ? Link::kEnded : Link::kWorking);
  return doomed ? xa::kRolledBack : xa::kOk;
}

XaCalls::Step XaCalls::end(Connection& connection, uint32_t flags, Branch& branch) {
  const Link link = link_of(branch, connection.id);
  const bool suspends = (flags & xa::kSuspend) != 0;
  if (link == Link::kEnded || (suspends && link == Link::kSuspended)) return xa::kWrongState;
  if (flags == xa::kFail) branch.work->doomed = true;
  const bool doomed = branch.work->doomed;
  branches_.link(branch, connection.owner, suspends && !doomed ? Link::kSuspended : Link::kEnded);
  return doomed ? xa::kRolledBack : (flags & xa::kMigrate) != 0 ? xa::kNoMigrate : xa::kOk;
}

XaCalls::Step XaCalls::prepare(Branch& branch) {
  if (branch.status.state != BranchState::kActive) return xa::kWrongState;
  if (branch.work->doomed) return {xa::kRolledBack, branches_.finish(branch, false)};
  if (branch.work->is_empty()) return {xa::kReadOnly, branches_.finish(branch, true)};
  return {xa::kOk, branches_.prepare(branch)};
}

XaCalls::Step XaCalls::finish(const xa::Request& request, Branch& branch) {
  const BranchState state = branch.status.state;
  if (branch.work == nullptr)
    return {state == BranchState::kCommittedByHand ? xa::kHeuristicCommit : xa::kHeuristicRollback,
            branches_.confirm()};
  if (request.verb == xa::Verb::kRollback) return {xa::kOk, branches_.finish(branch, false)};
  if (((request.flags & xa::kOnePhase) != 0) != (state == BranchState::kActive)) return xa::kWrongState;
  const bool doomed = branch.work->doomed;
  return {doomed ? xa::kRolledBack : xa::kOk, branches_.finish(branch, !doomed)};
}

XaCalls::Step XaCalls::recover(Connection& connection, const xa::Request& request) {
  std::optional<xa::Xid>& passed = connection.recovery_scan;
  if (request.room < 0 || (!passed && (request.flags & xa::kStartScan) == 0)) return xa::kInvalid;
  if (request.flags & xa::kStartScan) passed = xa::Xid{INT32_MIN};
  const Principal& caller = connection.request.principal;
  const bool sees_all = check_authority(catalog_, caller, access_to_others()).ok();

  Step step(0, branches_.confirm());
  const Branches::Table& table = branches_.all();
  for (auto next = table.upper_bound(*passed); next != table.end() && step.reply.result < request.room;
       ++next) {
    const BranchStatus& status = next->second.status;
    if (status.state == BranchState::kActive || (!sees_all && status.user != caller.user)) continue;
    passed = step.reply.xids.emplace_back(status.xid);
    ++step.reply.result;
  }
  if (request.flags & xa::kEndScan) passed.reset();
  return step;
}

Status XaCalls::resolve(const std::string& number, Resolution resolution, std::string_view cause) {
  const Branches::Table& table = branches_.all();
  const auto found =
      std::ranges::find_if(table, [&](const auto& entry) { return entry.second.status.number == number; });
  if (found == table.end()) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME,
                 fmt::format("there is no transaction {}. dspmqtrn lists those in doubt", number)};
  }
  Branch& branch = *branches_.find(found->first);
  if (resolution == Resolution::kForget) {
    if (branch.work != nullptr) {
      return Error{
          MQRC_UOW_IN_PROGRESS,
          fmt::format("transaction {} has no outcome to forget. Commit it or back it out first", number)};
    }
    branches_.forget(branch);
  } else if (branch.status.state == BranchState::kPrepared) {
    branches_.finish_by_hand(branch, resolution == Resolution::kCommit, cause);
  } else {
    return Error{
        MQRC_UOW_IN_PROGRESS,
        fmt::format(fmt::runtime(branch.work != nullptr
                                     ? "transaction {} is not prepared. STOP CONN backs it out"
                                     : "transaction {} is resolved already, and can only be forgotten"),
                    number)};
  }
  return {};
}

}  // namespace tenace::core
