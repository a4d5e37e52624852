#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "engine/status.h"
#include "sim/mqi/book.h"

namespace tenace::sim::mqi {

// The model of XA. A branch is a unit of work that, once prepared, stays open over any fault until a
// transaction manager or an operator ends it.
class Branches {
 public:
  enum class Stage : uint8_t { kActive, kPrepared, kCommittedByHand, kBackedOutByHand, kOver };
  enum class Step : uint8_t { kPrepare, kCommit, kRollBack, kCommitByHand, kBackOutByHand, kForget };

  struct Branch {
    xa::Xid xid;
    Unit* unit = nullptr;
    Stage stage = Stage::kActive;
    bool failed = false;       // It was ended with TMFAIL.
    std::optional<Step> step;  // Under way, or left without an answer.
    Tick changed = 0;
  };

  struct Tally {
    uint64_t prepared = 0;
    uint64_t over_crashes = 0;
    uint64_t by_hand = 0;
  };

  Branches(World& world, Book& book) : world_(world), book_(book) {}

  Branch& begin(int node);
  // Those that are prepared or ended by hand, with no step under way.
  std::vector<Branch*> in_doubt(int node);

  void ask(Branch& branch, Step step);
  // An operator's step that succeeds has the result xa::kOk.
  void answer(Branch& branch, int32_t result);
  // Whoever was working in it, or asked for its step, has gone.
  void abandon(Branch& branch);
  // What a recover, asked at that tick, has listed.
  void on_recovered(int node, Tick asked, const std::vector<xa::Xid>& listed);
  void node_lost(int node);
  // `listed` is what an operator is shown. It settles the steps that had no answer.
  void at_rest(int node, const std::vector<BranchStatus>& listed);

  const Tally& tally() const { return tally_; }

 private:
  static int32_t result_due(const Branch& branch);
  static Stage stage_after_step(const Branch& branch);
  static bool has_effects(const Unit& unit);
  void take_step(Branch& branch);
  void forget_step(Branch& branch);

  World& world_;
  Book& book_;
  std::deque<Branch> branches_;
  Tally tally_;
};

}  // namespace tenace::sim::mqi
