#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "engine/common/budget.h"
#include "sim/mqi/hosting.h"
#include "sim/mqi/letters.h"

// One seed's run. A Plan says which features it has. Applications and an Administrator make calls and
// commands at random, among faults, and the Model judges each answer. Then the faults end, every queue is
// emptied, and the model must be able to account for each message. A Hosting supplies the queue managers.
namespace tenace::sim::mqi {

// What one turn of the loop may do, however deep the queues are: a call, an event or a poll. A poll has
// two slices, and the calls in it a little each. Reads and calls of the store are counted outside the engine.
inline constexpr Effort kTurnBudget = {.steps = 2 * core::Budget::kPerSlice + 1000,
                                       .reads = 1200,
                                       .store_calls = 2 * core::Budget::kPerSlice + 1000};

// Another thread or process may read these while the run goes on.
struct Tallies {
  std::atomic<uint64_t> turns;
  std::atomic<uint64_t> letters;
  std::array<std::atomic<uint64_t>, kRoles> seen_by_role;
  std::atomic<uint64_t> dead_letters;
  std::atomic<uint64_t> delayed;
  std::atomic<uint64_t> prepared_branches;
  std::atomic<uint64_t> branches_over_crashes;
  std::atomic<uint64_t> heuristic_outcomes;
  std::atomic<uint64_t> runs_with_held_reports;
  std::atomic<uint64_t> crashes;
  std::atomic<uint64_t> full_disks;

  // The hosting's, with no pointer in them. They are for reading after the run.
  struct Event {
    std::array<char, 48> name;
    uint64_t times;
  };
  std::array<Event, 64> events;
};

// With `tracing`, it prints each call, answer, fault and log entry.
std::optional<Violation> run_seed(const Plan& plan, const HostingFactory& host, Tallies& tallies,
                                  bool tracing = false);

}  // namespace tenace::sim::mqi
