#include "engine/work/branches.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace::core {
namespace {

// It comes before every other.
xa::Xid lowest_xid() { return {INT32_MIN}; }

}  // namespace

bool Branch::is_in_use() const {
  return std::ranges::any_of(links, [](const auto& link) { return link.second != Link::kEnded; });
}

Branch* Branches::find(const xa::Xid& xid) {
  const auto found = table_.find(xid);
  return found == table_.end() ? nullptr : &found->second;
}

std::vector<const Branch*> Branches::of(ConnectionId connection) const {
  std::vector<const Branch*> branches;
  for (auto next = by_connection_.lower_bound({connection, lowest_xid()});
       next != by_connection_.end() && next->first == connection; ++next) {
    branches.push_back(&table_.at(next->second));
  }
  return branches;
}

BranchStatus Branches::status_of(const Branch& branch) const {
  BranchStatus status = branch.status;
  status.connections.clear();
  for (const auto& [connection, link] : branch.links) status.connections.push_back(connection);
  if (branch.work == nullptr || !status.queues.empty()) return status;
  std::map<std::string, BranchStatus::QueueUse> uses;
  const auto use_of = [&](Slot slot) -> BranchStatus::QueueUse& {
    BranchStatus::QueueUse& use = uses[messages_.queue_of(slot).name];
    if (!messages_.entry(slot).persistent) ++use.non_persistent;
    return use;
  };
  for (const Slot slot : branch.work->puts) ++use_of(slot).puts;
  for (const Slot slot : branch.work->gets) ++use_of(slot).gets;
  for (auto& [name, use] : uses) {
    use.name = name;
    if (!name.empty()) status.queues.push_back(std::move(use));
  }
  return status;
}

Branch& Branches::begin(const xa::Xid& xid, const ConnectRequest& caller) {
  const auto [place, is_new] = table_.try_emplace(xid);
  TENACE_CHECK(is_new);
  Branch& branch = place->second;
  branch.status = {.xid = xid,
                   .number = fmt::format("{},{}", first_second_, ++last_number_),
                   .user = caller.principal.user,
                   .application = caller.application,
                   .started_wall_ms = clock_.wall_ms()};
  branch.work = &work_.begin();
  return branch;
}

Branch& Branches::restore(BranchStatus status) {
  // The clock may have been set back, or the restart have taken less than a second.
  const int64_t second = parse_integer(status.number.substr(0, status.number.find(','))).value_or(0);
  first_second_ = std::max(first_second_, std::min<int64_t>(second, INT64_MAX - 1) + 1);
  Branch& branch = table_[status.xid];
  if (status.state == BranchState::kPrepared) branch.work = &work_.restore_prepared();
  branch.status = std::move(status);
  return branch;
}

void Branches::link(Branch& branch, WorkOwner& owner, Branch::Link link) {
  TENACE_CHECK(branch.status.state == BranchState::kActive);
  branch.links[owner.connection] = link;
  by_connection_.emplace(owner.connection, branch.status.xid);
  if (link == Branch::Link::kWorking) {
    TENACE_CHECK(owner.current == nullptr);
    owner.current = branch.work;
    owner.is_in_branch = true;
  } else if (owner.current == branch.work) {
    owner.current = nullptr;
    owner.is_in_branch = false;
  }
}

void Branches::leave(WorkOwner& owner) {
  if (std::exchange(owner.is_in_branch, false)) owner.current = nullptr;
  for (const Branch* linked : of(owner.connection)) {
    Branch& branch = table_.at(linked->status.xid);
    by_connection_.erase({owner.connection, branch.status.xid});
    const Branch::Link link = branch.links.extract(owner.connection).mapped();
    if (branch.status.state != BranchState::kActive) continue;
    if (link != Branch::Link::kEnded) branch.work->doomed = true;
    if (branch.links.empty()) finish(branch, false);
  }
}

UnitOfWork* Branches::prepare(Branch& branch) {
  TENACE_CHECK(branch.status.state == BranchState::kActive && !branch.is_in_use() && !branch.work->doomed);
  branch.status = status_of(branch);
  branch.status.state = BranchState::kPrepared;
  branch.status.prepared_wall_ms = clock_.wall_ms();
  return work_.prepare_with_puts(
      *branch.work, [&](std::vector<MessageNumber> puts, std::vector<MessageNumber> gets) {
        return storing(BranchRecord{branch.status, std::move(puts), std::move(gets)});
      });
}

UnitOfWork* Branches::finish(Branch& branch, bool commit) {
  TENACE_CHECK(branch.work != nullptr && !branch.is_in_use());
  UnitOfWork& work = *branch.work;
  std::vector<StateChange> changes;
  if (branch.status.state == BranchState::kPrepared) changes.push_back(erasing(branch.status.xid));
  erase(branch);
  return commit ? work_.commit(work, std::move(changes)) : work_.back_out(work, std::move(changes));
}

UnitOfWork* Branches::finish_by_hand(Branch& branch, bool commit, std::string_view cause) {
  BranchStatus& status = branch.status;
  TENACE_CHECK(status.state == BranchState::kPrepared);
  std::string held;
  for (const BranchStatus::QueueUse& use : std::exchange(status.queues, {}))
    held += fmt::format(" Queue {}: puts {}, gets {}.", use.name, use.puts, use.gets);
  logger_.warning(
      "TEN2012",
      fmt::format("Transaction {} of application '{}' was in doubt, and is {} because of {}.{}",
                  status.number, status.application, commit ? "committed" : "backed out", cause, held));
  status.state = commit ? BranchState::kCommittedByHand : BranchState::kBackedOutByHand;
  UnitOfWork& work = *std::exchange(branch.work, nullptr);
  std::vector<StateChange> changes{storing(BranchRecord{status})};
  return commit ? work_.commit(work, std::move(changes)) : work_.back_out(work, std::move(changes));
}

UnitOfWork* Branches::forget(Branch& branch) {
  TENACE_CHECK(branch.work == nullptr);
  StateChange change = erasing(branch.status.xid);
  erase(branch);
  return work_.commit(work_.begin(), {std::move(change)});
}

UnitOfWork* Branches::confirm() { return work_.commit(work_.begin(), {erasing(xa::Xid{})}); }

void Branches::erase(Branch& branch) {
  for (const auto& [connection, link] : branch.links) by_connection_.erase({connection, branch.status.xid});
  table_.erase(xa::Xid(branch.status.xid));
}

}  // namespace tenace::core
