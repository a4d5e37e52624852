#pragma once

#include <map>
#include <memory>
#include <unordered_set>
#include <vector>

#include "group/machine.h"

namespace tenace::group_sim {

// Random work on a store, and the judge of it. Each transaction writes its own name in the state, and follows
// the one before it, so all of them form a tree. The rules:
//
//   - what was acknowledged, and what any leader started from, lie on one path from the root;
//   - a leader starts from no less than was acknowledged in earlier terms, or in its own;
//   - a store holds exactly what the path to its last transaction leaves, byte for byte;
//   - numbers rise, and no two messages ever have the same.
class Ledger {
 public:
  struct Settings {
    int64_t most_rest_ms = 20;  // Between two calls.
    size_t usual_depth = 20;
    int large_percent = 3;  // Of several pieces.
    // A planted bug: a commit counts as acknowledged once the leader alone has synced it.
    bool acknowledges_early = false;
  };

  Ledger(Timeline& timeline, Settings settings) : timeline_(timeline), settings_(settings) {}

  std::unique_ptr<Service> serve(Machine& machine, DiskStore& store);
  // Each leader makes only so many more calls. It is renewed at each promotion.
  void allow(uint64_t calls);
  void set_allowance_of_new_leaders(uint64_t calls) { first_allowance_ = calls; }
  // Returns the old one.
  size_t set_usual_depth(size_t depth) { return std::exchange(settings_.usual_depth, depth); }
  // Changes of state that take most of a segment, which is more than the reserve is meant for.
  void set_large_changes(bool large) { large_changes_ = large; }
  // Opens a stopped member's store as a lone one, and reads all of it. It must hold all that was
  // acknowledged.
  void check_copy(SimulatedDisk& disk);
  // Works on a store as a lone queue manager.
  void work_alone(SimulatedDisk& disk, int calls);
  // The next group counts its terms afresh.
  void end_group() { first_term_ += uint64_t{1} << 32; }

  uint64_t acknowledged() const { return acknowledged_; }
  uint64_t promotions() const { return promotions_; }
  uint64_t refused_puts() const { return refused_puts_; }

 private:
  class Clerk;
  using Name = uint64_t;  // Of a transaction. The root is 0.
  struct Step {
    Name parent = 0;
    size_t depth = 0;
    uint64_t digest = 0;  // Of all that a store holds after it.
  };

  void confirm(Name name, uint64_t term);
  void check_start(Name name, uint64_t digest, uint64_t term);

  Timeline& timeline_;
  Settings settings_;
  bool large_changes_ = true;
  std::vector<Step> steps_{1};
  std::vector<Name> path_{0};
  std::map<uint64_t, size_t> depth_by_term_;
  std::unordered_set<MessageNumber> numbers_;
  std::vector<Clerk*> clerks_;
  uint64_t first_allowance_ = UINT64_MAX;
  uint64_t first_term_ = 0;
  uint64_t acknowledged_ = 0;
  uint64_t promotions_ = 0;
  uint64_t refused_puts_ = 0;
};

}  // namespace tenace::group_sim
