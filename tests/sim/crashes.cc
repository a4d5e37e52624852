#include <fmt/core.h>

#include "log/log_directory.h"
#include "sim/campaigns.h"

namespace tenace::sim {
namespace {

constexpr size_t kBusyDepth = 25;
constexpr size_t kSlowQueue = 1;  // Seldom read, so that its messages have to be moved.

Model::Put random_put(Random& random, size_t queue) {
  const size_t most = random.one_in(25) ? 40'000 : random.one_in(3) ? 5000 : 600;
  return {queue, !random.one_in(4), random.below(most)};
}

void make_random_call(Simulation& simulation, size_t client) {
  Random& random = simulation.random();
  const size_t queue = random.one_in(12) ? kSlowQueue : random.one_in(4) ? kKeepingQueue : 0;
  const bool syncpoint = random.one_in(2);
  const uint64_t choice = random.below(20);
  if (choice < 4) return simulation.commit(client, random.one_in(3));
  if (choice < 5) return simulation.backout(client);
  const std::vector<MessageId> queued = simulation.model().queued(queue);
  if (random.below(kBusyDepth) >= queued.size())
    return simulation.put(client, random_put(random, queue), syncpoint);
  simulation.get(client, queue, syncpoint,
                 random.one_in(3) ? std::optional(queued[random.below(queued.size())]) : std::nullopt);
}

void tally_work(const StoreStats& stats, Tally& tally) {
  tally["commits"] += stats.commits;
  tally["checkpoints"] += stats.checkpoints;
  tally["bytes relocated"] += stats.relocated_bytes;
}

Status with_context(const Status& status, const std::string& context) {
  if (status.ok()) return {};
  return Error{.text = context + ": " + status.error().text};
}

void start_and_tally(Simulation& simulation, Tally& tally) {
  simulation.start();
  if (simulation.log().contains("TEN1002")) ++tally["torn tails discarded"];
}

void end_once(Simulation& simulation, Tally& tally) {
  Random& random = simulation.random();
  SimulatedDisk& disk = simulation.disk();
  const bool is_error = random.one_in(10);
  const bool full = random.one_in(10);
  disk.fail_after(random.below(random.one_in(8) ? 25 : 250),
                  is_error ? SimulatedDisk::Fault::kError : SimulatedDisk::Fault::kPowerCut);
  start_and_tally(simulation, tally);
  if (!simulation.up()) ++tally["faults during recovery"];
  if (full) {
    simulation.expect_shortage();
    disk.set_capacity(disk.used_bytes());
    ++tally["full disks"];
  }
  const bool stops = random.one_in(8);
  run_workload(simulation, stops ? 60 : 2000);
  tally_work(simulation.stats(), tally);
  if (stops) {
    simulation.stop_cleanly();
    ++tally["clean stops begun"];
  }
  if (random.one_in(2)) disk.set_capacity(UINT64_MAX);  // Or the next start is on the full disk.
  if (is_error || random.one_in(8)) {
    simulation.kill();
    ++tally[is_error ? "I/O errors" : "kills"];
  } else {
    simulation.cut_power();
    ++tally["power cuts"];
  }
}

}  // namespace

void run_workload(Simulation& simulation, int steps) {
  Random& random = simulation.random();
  for (int step = 0; step < steps && simulation.up(); ++step) {
    const size_t client = random.below(kClientCount);
    if (random.one_in(100)) {
      simulation.tick();
    } else if (!simulation.waiting(client) && !random.one_in(3)) {
      make_random_call(simulation, client);
    } else {
      simulation.step();
    }
  }
}

Status sweep(const Scenario& scenario, Ending ending, uint64_t seed, Tally& tally, Bug bug) {
  Simulation prepared(seed, bug);
  prepared.start();
  scenario.prepare(prepared);
  for (uint64_t calls = 0;; ++calls) {
    Simulation simulation(prepared, seed);
    simulation.disk().fail_after(calls, ending == Ending::kErrorThenPowerCut
                                            ? SimulatedDisk::Fault::kError
                                            : SimulatedDisk::Fault::kPowerCut);
    scenario.act(simulation);
    const bool struck = simulation.disk().fault_struck();
    if (!struck && !scenario.happened(simulation))
      simulation.object("the scenario did not do what it is for");
    if (ending != Ending::kPowerCut) {
      simulation.kill();
      simulation.start();
      simulation.put(0, {0, true, 100}, false);
      simulation.settle();
    }
    simulation.random().bytes(8 * calls);  // So that each cut tears the disk in a way of its own.
    simulation.cut_power();
    start_and_tally(simulation, tally);
    ++tally["power cuts"];
    TENACE_TRY(with_context(simulation.violation(),
                            fmt::format("sweep of {}, ending {}, seed {}, after {} calls", scenario.name,
                                        static_cast<int>(ending), seed, calls)));
    if (!struck) return {};
  }
}

Status live_and_crash(uint64_t seed, int endings, Tally& tally, Bug bug) {
  Simulation simulation(seed, bug);
  int ending = 0;
  for (; ending < endings && simulation.violation().ok(); ++ending) end_once(simulation, tally);
  simulation.start();
  tally["puts refused"] += simulation.refused_puts();
  return with_context(simulation.violation(), fmt::format("seed {}, by ending {}", seed, ending));
}

}  // namespace tenace::sim
