#include "group/faults.h"

#include "store/offline.h"

namespace tenace::group_sim {

void Faults::strike_any(int member) {
  Machine& machine = group_[member];
  const int64_t roll = timeline_.between(0, 99);
  if (roll < 27) {
    end_member(member);
  } else if (roll < 39) {
    arm_disk(member);
  } else if (roll < 45) {
    cut_all_power();
  } else if (roll < 59) {
    partition(member);
  } else if (roll < 65) {
    count("pauses");
    machine.pause(timeline_.between(50, 3000));
  } else if (roll < 69) {
    count("clock jumps");
    machine.jump_clock(timeline_.between(100, timeline_.chance(20) ? 100'000'000 : 5000));
  } else if (roll < 76) {
    count("storms");
    group_.weather = {timeline_.between(2, 150), static_cast<int>(timeline_.between(0, 25)),
                      static_cast<int>(timeline_.between(0, 30))};
    GROUP_TRACE(timeline_, "a storm begins");
  } else if (roll < 79) {
    count("links reset");
    for (int other = 0; other < group_.size(); ++other) {
      if (other != member && timeline_.chance(70)) group_.reset_link(member, other);
    }
  } else if (roll < 82) {
    count("slow disks");
    GROUP_TRACE(timeline_, "the disk of {} is slow", machine.name());
    machine.set_sync_ms(20, timeline_.between(50, 2500));
  } else if (roll < 85 && refusals_ == Refusals::kAtTimes) {
    count("full disks");
    GROUP_TRACE(timeline_, "the disk of {} is full", machine.name());
    machine.disk().set_capacity(machine.disk().used_bytes() -
                                timeline_.between(0, 1) * (machine.disk().used_bytes() / 8));
  } else if (roll < 89) {
    machine.post(0, [this, &machine] {
      if (machine.replica()->hand_over().ok()) count("hand-overs");
    });
  } else if (roll < 96) {
    damage(member);
  } else {
    lose_disk(member);
  }
}

void Faults::end_member(int member) {
  const int64_t roll = timeline_.between(0, 9);
  if (roll < 2) return group_[member].stop_cleanly();
  if (roll < 7) count("kills");
  roll < 7 ? group_[member].kill() : group_[member].cut_power();
  if (timeline_.chance(30))
    timeline_.after(timeline_.between(0, 50), [this, member] { group_.start(member); });
}

void Faults::arm_disk(int member) {
  const bool error = refusals_ == Refusals::kAtTimes && timeline_.chance(20);
  if (error) count("disk errors");
  GROUP_TRACE(timeline_, "the disk of {} will soon fail", group_[member].name());
  SimulatedDisk& disk = group_[member].disk();
  if (disk.fault_struck()) return;
  disk.fail_after(timeline_.between(0, 12),
                  error ? SimulatedDisk::Fault::kError : SimulatedDisk::Fault::kPowerCut);
  group_.start(member);
}

void Faults::cut_all_power() {
  count("power cuts on all members");
  // With writes under way, so that some are torn.
  const bool in_writes = timeline_.chance(60);
  for (int member = 0; member < group_.size() && in_writes; ++member) {
    SimulatedDisk& disk = group_[member].disk();
    if (!disk.fault_struck()) disk.fail_after(timeline_.between(0, 3), SimulatedDisk::Fault::kPowerCut);
  }
  if (in_writes) timeline_.run_for(timeline_.between(1, 30));
  for (int member = 0; member < group_.size(); ++member) group_[member].cut_power();
  for (int member = 0; member < group_.size(); ++member) {
    if (timeline_.chance(85))
      timeline_.after(timeline_.between(0, 200), [this, member] { group_.start(member); });
  }
}

void Faults::partition(int member) {
  const int64_t kind = timeline_.between(0, 4);
  count(kind < 2 ? "partitions" : "one-way partitions");
  GROUP_TRACE(timeline_, "a partition of kind {} around {}", kind, group_[member].name());
  const int ally = kind == 1 ? static_cast<int>(timeline_.between(0, group_.size() - 1)) : member;
  for (int from = 0; from < group_.size(); ++from) {
    for (int to = 0; to < group_.size(); ++to) {
      const bool crosses = (from == member || from == ally) != (to == member || to == ally);
      if (kind < 2 ? crosses : kind == 2 ? from == member : kind == 3 ? to == member : timeline_.chance(35)) {
        group_.block(from, to);
      }
    }
  }
}

bool Faults::take_victim(int member) {
  review_victims();
  if (!victims_.contains(member) && std::cmp_greater_equal(victims_.size(), group_.size() / 2)) return false;
  victims_.insert(member);
  group_[member].expect_failures(true);
  return true;
}

void Faults::lose_disk(int member) {
  if (!take_victim(member)) return;
  count("disks lost");
  group_[member].cut_power();
  group_[member].replace_disk();
  group_.forget_votes(member);
  if (timeline_.chance(60)) group_.start(member);
}

void Faults::damage(int member) {
  if (!take_victim(member)) return;
  count("stores damaged");
  Machine& machine = group_[member];
  const bool stopped = timeline_.chance(60);
  if (stopped) timeline_.chance(50) ? machine.kill() : machine.cut_power();
  SimulatedDisk& disk = machine.disk();
  const std::vector<std::string> paths = disk.paths();
  if (paths.empty() || !disk.powered()) return;
  if (stopped && timeline_.chance(25)) {
    const std::string& path = paths[timeline_.random.below(paths.size())];
    GROUP_TRACE(timeline_, "{} of {} is cut short or removed", path, machine.name());
    disk.set_contents(path,
                      disk.contents(path).substr(0, timeline_.random.below(disk.contents(path).size() + 1)));
    if (timeline_.chance(50)) TENACE_CHECK(disk.remove(path).ok());
  } else {
    for (int64_t bytes = timeline_.between(1, 4); bytes > 0; --bytes) change_a_byte(disk);
  }
  if (stopped && timeline_.chance(70)) group_.start(member);
}

// One that means something: most of a store is zeros, or spare.
void Faults::change_a_byte(SimulatedDisk& disk) {
  const std::vector<std::string> paths = disk.paths();
  for (int tries = 0; tries < 20; ++tries) {
    const std::string& path = paths[timeline_.random.below(paths.size())];
    // Non-persistent bodies have no other copy.
    if (path.find(kSparePrefix) != std::string::npos || path.find("scratch") != std::string::npos) continue;
    std::string bytes = disk.contents(path);
    const size_t at = bytes.find_first_not_of('\0', timeline_.random.below(bytes.size() + 1));
    if (at == std::string::npos) continue;
    GROUP_TRACE(timeline_, "byte {} of {} is changed", at, path);
    bytes[at] = static_cast<char>(bytes[at] ^ timeline_.between(1, 255));
    return disk.set_contents(path, std::move(bytes));
  }
}

bool Faults::review_victims() {
  std::erase_if(victims_, [this](int member) {
    if (!group_.in_sync(member) || group_[member].working() || !group_[member].disk().powered()) return false;
    const Result<StoreReport> report = verify_store(group_[member].disk(), kStoreFolder);
    if (!report.ok() || !report->sound() || !report->notes.empty()) return false;
    GROUP_TRACE(timeline_, "{} is sound again", group_[member].name());
    group_[member].expect_failures(false);
    return true;
  });
  return victims_.empty();
}

void Faults::restart_victims() {
  for (const int member : victims_) {
    group_[member].kill();
    group_.start(member);
  }
}

void Faults::end_all() {
  GROUP_TRACE(timeline_, "the faults end");
  group_.heal();
  for (int member = 0; member < group_.size(); ++member) {
    Machine& machine = group_[member];
    machine.set_sync_ms(0, 3);
    if (refusals_ == Refusals::kAtTimes) machine.disk().set_capacity(UINT64_MAX);
    machine.disk().fault_struck() ? machine.kill() : machine.disk().restart_process();
    group_.start(member);
  }
}

}  // namespace tenace::group_sim
