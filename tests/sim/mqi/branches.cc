#include "sim/mqi/branches.h"

namespace tenace::sim::mqi {
namespace {

Branches::Stage stage_shown(const xa::Xid& xid, const std::vector<BranchStatus>& listed) {
  using enum Branches::Stage;
  const auto found = std::ranges::find(listed, xid, &BranchStatus::xid);
  if (found == listed.end()) return kOver;
  return found->state == BranchState::kActive            ? kActive
         : found->state == BranchState::kPrepared        ? kPrepared
         : found->state == BranchState::kCommittedByHand ? kCommittedByHand
                                                         : kBackedOutByHand;
}

bool is_in_doubt(const Branches::Branch& branch) {
  return branch.stage != Branches::Stage::kActive && branch.stage != Branches::Stage::kOver;
}

}  // namespace

Branches::Branch& Branches::begin(int node) {
  return branches_.emplace_back(Branch{{1, fmt::format("T{}", branches_.size()), "b"}, &book_.begin(node)});
}

std::vector<Branches::Branch*> Branches::in_doubt(int node) {
  std::vector<Branch*> found;
  for (Branch& branch : branches_) {
    if (branch.unit->node == node && is_in_doubt(branch) && !branch.step) found.push_back(&branch);
  }
  return found;
}

void Branches::ask(Branch& branch, Step step) {
  branch.step = step;
  branch.changed = world_.tick();
  if (branch.stage > Stage::kPrepared || (step == Step::kPrepare && !branch.failed)) return;
  const bool commits = (step == Step::kCommit || step == Step::kCommitByHand) && !branch.failed;
  branch.unit->state = commits ? Unit::kCommitting : Unit::kBackingOut;
}

int32_t Branches::result_due(const Branch& branch) {
  if (branch.step == Step::kForget) return xa::kOk;
  if (branch.stage == Stage::kCommittedByHand) return xa::kHeuristicCommit;
  if (branch.stage == Stage::kBackedOutByHand) return xa::kHeuristicRollback;
  return branch.failed && branch.step != Step::kRollBack ? xa::kRolledBack : xa::kOk;
}

Branches::Stage Branches::stage_after_step(const Branch& branch) {
  if (branch.step == Step::kPrepare && !branch.failed) return Stage::kPrepared;
  if (branch.step == Step::kCommitByHand) return Stage::kCommittedByHand;
  if (branch.step == Step::kBackOutByHand) return Stage::kBackedOutByHand;
  return branch.stage > Stage::kPrepared && branch.step != Step::kForget ? branch.stage : Stage::kOver;
}

bool Branches::has_effects(const Unit& unit) {
  return std::ranges::any_of(unit.entries, [&](const Entry* entry) {
    return std::ranges::any_of(entry->copies, [&](const Copy* copy) {
      return copy->got_unit == &unit || (copy->put_unit == &unit && copy->role == Role::kOriginal &&
                                         copy->stage == Copy::kDue && !copy->optional);
    });
  });
}

void Branches::answer(Branch& branch, int32_t result) {
  if (branch.step == Step::kPrepare && !branch.failed && result == xa::kReadOnly) {
    if (has_effects(*branch.unit))
      world_.object("a branch with work voted read-only", branch.xid.transaction);
    branch.step = Step::kCommit;
  } else if (result != result_due(branch)) {
    world_.object(fmt::format("an XA call gave {} in place of {}", result, result_due(branch)),
                  branch.xid.transaction);
  }
  take_step(branch);
}

void Branches::take_step(Branch& branch) {
  Unit& unit = *branch.unit;
  const Stage next = stage_after_step(branch);
  if (next == Stage::kPrepared) {
    if (unit.state == Unit::kBackedOut) return world_.object("a prepared branch let go of a message");
    unit.state = Unit::kOpen;
    unit.prepared = world_.tick();
    ++tally_.prepared;
  } else if (branch.stage <= Stage::kPrepared) {
    if (next != Stage::kOver) ++tally_.by_hand;
    book_.answered(unit,
                   (branch.step == Step::kCommit || branch.step == Step::kCommitByHand) && !branch.failed);
  }
  branch.stage = next;
  branch.step.reset();
  branch.changed = world_.tick();
}

void Branches::forget_step(Branch& branch) {
  branch.step.reset();
  branch.changed = world_.tick();
  if (branch.stage != Stage::kPrepared) return;
  if (branch.unit->state >= Unit::kCommitted)
    return world_.object("a branch is still prepared, though its end has shown", branch.xid.transaction);
  branch.unit->state = Unit::kOpen;
}

void Branches::abandon(Branch& branch) {
  if (branch.stage == Stage::kActive && (branch.step != Step::kPrepare || branch.failed)) {
    book_.abandon(*branch.unit);
    branch.stage = Stage::kOver;
    branch.step.reset();
    branch.changed = world_.tick();
  } else if (branch.stage == Stage::kActive) {
    // It is prepared or backed out. Either way its puts stay hidden.
    branch.unit->state = Unit::kBackingOut;
  }
}

void Branches::on_recovered(int node, Tick asked, const std::vector<xa::Xid>& listed) {
  for (const Branch& branch : branches_) {
    if (branch.unit->node != node || branch.step || branch.changed > asked) continue;
    if (std::ranges::count(listed, branch.xid) != (is_in_doubt(branch) ? 1 : 0))
      world_.object("a recover does not list exactly the branches in doubt", branch.xid.transaction);
  }
}

void Branches::node_lost(int node) { tally_.over_crashes += in_doubt(node).size(); }

void Branches::at_rest(int node, const std::vector<BranchStatus>& listed) {
  for (Branch& branch : branches_) {
    if (branch.unit->node != node) continue;
    const Stage shown = stage_shown(branch.xid, listed);
    if (branch.step == Step::kPrepare && shown == Stage::kOver) {
      branch.step.reset();
      abandon(branch);
    }
    if (branch.step) shown == stage_after_step(branch) ? take_step(branch) : forget_step(branch);
    if (shown != branch.stage) {
      world_.object(shown == Stage::kOver ? "a branch vanished" : "a branch is in the wrong state",
                    branch.xid.transaction);
    }
  }
}

}  // namespace tenace::sim::mqi
