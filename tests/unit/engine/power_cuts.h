#pragma once

#include <functional>

#include <gtest/gtest.h>

#include "rig.h"

namespace tenace {

// Cuts the power at every I/O of `act` in turn, and has `check` look at what the restart finds.
// `act` returns whether its last call was acknowledged.
inline void sweep_power_cuts(const std::function<void(Rig&)>& arrange, const std::function<bool(Rig&)>& act,
                             const std::function<void(Rig&, bool acknowledged)>& check) {
  bool was_cut = true;
  for (uint64_t calls = 0; was_cut; ++calls) {
    for (uint64_t seed = 1; seed <= 3; ++seed) {
      SCOPED_TRACE("cut after " + std::to_string(calls) + " calls, seed " + std::to_string(seed));
      Rig rig;
      arrange(rig);
      rig.disk.fail_after(calls, SimulatedDisk::Fault::kPowerCut);
      const bool acknowledged = act(rig);
      was_cut = rig.disk.fault_struck();
      ASSERT_TRUE(was_cut || (acknowledged && calls > 0));
      rig.random = SeededRandom(seed);
      rig.power_cut();
      check(rig, acknowledged);
    }
  }
}

}  // namespace tenace
