#include "sim/campaigns.h"

namespace tenace::sim {
namespace {

void put_now(Simulation& simulation, Model::Put put, bool syncpoint = false, size_t client = 0) {
  simulation.put(client, put, syncpoint);
  simulation.settle();
}

void get_now(Simulation& simulation, size_t queue, bool syncpoint) {
  simulation.get(0, queue, syncpoint);
  simulation.settle();
}

void tick_twice(Simulation& simulation) {
  for (int ticks = 0; ticks < 2; ++ticks) {
    simulation.tick();
    simulation.settle();
  }
}

void put_some_and_kill(Simulation& simulation) {
  for (size_t count = 0; count < 4; ++count) put_now(simulation, {0, true, 300 * count});
  put_now(simulation, {1, true, 9000});
  simulation.kill();
}

// Units of work that share syncs, span batches and cross into the next segment.
void act_commit(Simulation& simulation) {
  simulation.start();
  get_now(simulation, 0, true);
  put_now(simulation, {1, true, 20'000}, true);
  put_now(simulation, {kKeepingQueue, false, 100}, true);
  put_now(simulation, {1, true, 50}, true, 1);
  simulation.commit(0, true);
  simulation.commit(1);
  simulation.put(2, {0, true, 700}, false);
  simulation.settle();
  get_now(simulation, 0, true);
  put_now(simulation, {0, true, 10}, true);
  simulation.backout(0);
  simulation.get(1, 1, false);
  simulation.settle();
}

// One unit of work stays open across the checkpoint, and commits after it.
void act_checkpoint(Simulation& simulation) {
  simulation.start();
  put_now(simulation, {0, true, 40'000});
  put_now(simulation, {1, true, 5000}, true, 1);
  put_now(simulation, {1, true, 10}, true, 2);
  get_now(simulation, 0, true);
  simulation.backout(0);
  simulation.settle();
  tick_twice(simulation);
  simulation.commit(1);
  simulation.settle();
}

// Ten segments, in each of which one small message stays when the large ones have gone.
void prepare_reclaim(Simulation& simulation) {
  constexpr int kSegments = 10;
  for (int count = 0; count < kSegments; ++count) {
    put_now(simulation, {1, true, 100}, true);
    put_now(simulation, {0, true, 52'000}, true);
  }
  simulation.commit(0);
  simulation.settle();
  for (int count = 0; count < kSegments; ++count) get_now(simulation, 0, true);
  simulation.commit(0);
  simulation.settle();
  simulation.kill();
}

// Moves them, reclaims the segments, and writes into one of those again.
void act_reclaim(Simulation& simulation) {
  simulation.start();
  tick_twice(simulation);
  put_now(simulation, {0, true, 60'000});
}

// A torn tail, a checkpoint of which only one copy is whole, and kept messages.
void prepare_recovery(Simulation& simulation) {
  put_now(simulation, {0, true, 3000});
  put_now(simulation, {kKeepingQueue, false, 20'000});
  put_now(simulation, {kKeepingQueue, false, 10});
  simulation.stop_cleanly();
  SimulatedDisk& disk = simulation.disk();
  disk.set_contents("/store/checkpoint-b", "torn");
  // The first sector of the batch that the next start would write.
  Simulation future(simulation, 0);
  future.start();
  put_now(future, {0, true, 3000});
  const std::string path = "/store/segment-0000000001";
  std::string bytes = disk.contents(path);
  const std::string later = future.disk().contents(path);
  const size_t start = static_cast<size_t>(std::ranges::mismatch(bytes, later).in1 - bytes.begin());
  disk.set_contents(
      path, bytes.replace(start, SimulatedDisk::kSectorBytes, later, start, SimulatedDisk::kSectorBytes));
}

void act_stop(Simulation& simulation) {
  simulation.start();
  put_now(simulation, {kKeepingQueue, false, 20'000});
  put_now(simulation, {kKeepingQueue, false, 10});
  put_now(simulation, {0, false, 10});
  get_now(simulation, 0, false);
  simulation.stop_cleanly();
}

}  // namespace

const std::vector<Scenario>& scenarios() {
  static const std::vector<Scenario> all = {
      {"commit", put_some_and_kill, act_commit, [](Simulation& done) { return done.stats().commits >= 5; }},
      {"checkpoint", put_some_and_kill, act_checkpoint,
       [](Simulation& done) { return done.stats().checkpoints > 0; }},
      {"reclaim", prepare_reclaim, act_reclaim,
       [](Simulation& done) {
         return done.stats().relocated_bytes > 0 &&
                done.disk().open("/store/segment-0000000002", OpenMode::kRead).reason() == kNoSuchFile;
       }},
      {"recovery", prepare_recovery, [](Simulation& simulation) { simulation.start(); },
       [](Simulation& done) { return done.log().contains("TEN1002") && done.stats().checkpoints > 0; }},
      {"stop", put_some_and_kill, act_stop,
       [](Simulation& done) { return done.disk().open("/store/kept", OpenMode::kRead).ok(); }},
  };
  return all;
}

}  // namespace tenace::sim
