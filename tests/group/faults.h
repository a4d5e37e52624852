#pragma once

#include <set>
#include <utility>

#include "group/simulated_group.h"

namespace tenace::group_sim {

// Does harm to a group. Anything may happen to every member at once, except that only a minority at a time
// has a store that is damaged or lost.
class Faults {
 public:
  // Whether disks may fill up or fail a call, which the applications would see.
  enum class Refusals : bool { kNever, kAtTimes };

  Faults(Timeline& timeline, SimulatedGroup& group, Refusals refusals = Refusals::kAtTimes)
      : timeline_(timeline), group_(group), refusals_(refusals) {}

  void strike_any(int member);
  // Ends every fault that lasts, and starts the members that are down.
  void end_all();
  // Those with damage get a new start, at which they check every message.
  void restart_victims();
  // Looks for victims that have repaired themselves. True if none is left.
  bool review_victims();

  void partition(int member);
  void cut_all_power();
  // These do nothing if as many members are harmed as the group can bear.
  void damage(int member);
  void lose_disk(int member);

 private:
  void end_member(int member);
  void arm_disk(int member);
  bool take_victim(int member);
  void change_a_byte(SimulatedDisk& disk);
  void count(const char* fault) { ++timeline_.tally[fault]; }

  Timeline& timeline_;
  SimulatedGroup& group_;
  const Refusals refusals_;
  std::set<int> victims_;
};

}  // namespace tenace::group_sim
