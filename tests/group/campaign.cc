#include "group/campaign.h"

#include "group/faults.h"
#include "group/ledger.h"

namespace tenace::group_sim {
namespace {

// For a group to serve again, once nothing is wrong.
constexpr int64_t kRecoveryMs = 30'000;

class GroupRun {
 public:
  GroupRun(Timeline& timeline, Ledger& ledger, Bug bug) : timeline_(timeline), ledger_(ledger), bug_(bug) {}

  // With no `seed`, all members start blank. Returns a copy of one member's disk.
  std::unique_ptr<SimulatedDisk> run(std::unique_ptr<SimulatedDisk> seed, int rounds) {
    plant_bug();
    form(std::move(seed));
    for (int round = 0; round < rounds && timeline_.ok(); ++round) play_round();
    finish();
    if (!timeline_.ok()) timeline_.explain(group_.describe());
    return group_[any_member()].disk().clone();
  }

 private:
  int any_member() { return static_cast<int>(timeline_.random.below(group_.size())); }

  GroupSettings choose_settings() {
    GroupSettings settings{.members = timeline_.chance(25) ? 5 : 3};
    settings.replica.store.cache_bytes = timeline_.one_of<size_t>({2 << 10, 32 << 10, 1 << 20});
    settings.replica.retained_bytes = timeline_.one_of<size_t>({0, 8 << 10, 64 << 10, 1 << 20});
    settings.replica.numbers_per_grant = timeline_.one_of<uint64_t>({16, 1 << 28});
    settings.replica.election_timeout_ms = timeline_.one_of<int64_t>({300, 300, 500, 1000});
    return settings;
  }

  void plant_bug() {
    if (bug_ == Bug::kApplyingUncommittedEntries) {
      group_.tamperer = [](group::RaftFrame& frame) {
        if (frame.message.type == kRaftAppend)
          frame.message.commit = frame.message.log_index + frame.entries.size();
      };
    }
    // A vote is most at risk just after it is given.
    group_.on_vote = [this](int member) {
      if (!crashes_voters_ || !timeline_.chance(25)) return;
      timeline_.after(timeline_.between(0, 2), [this, member] {
        if (!crashes_voters_) return;
        group_[member].cut_power();
        if (bug_ == Bug::kForgettingVotes) forget_vote(group_[member]);
        group_.start(member);
      });
    };
  }

  static void forget_vote(Machine& machine) {
    MemberStore store(machine.disk(), kStoreFolder, nullptr, machine, {});
    if (!store.open([](const std::optional<History>&) { return Status(); }).ok()) return;
    Membership membership = store.membership();
    membership.voted_for = kNobody;
    store.save(std::move(membership));
    (void)store.disk().checkpoint_now();
  }

  void form(std::unique_ptr<SimulatedDisk> seed) {
    ledger_.set_allowance_of_new_leaders(12);
    if (seed) group_.grow_from(std::move(seed), any_member());
    for (int crashes = timeline_.one_of({0, 0, 3, 8}); crashes > 0; --crashes) {
      group_[any_member()].disk().fail_after(timeline_.random.below(20), SimulatedDisk::Fault::kPowerCut);
      group_.start_all();
      timeline_.run_for(timeline_.between(0, 80));
      faults_.end_all();
    }
    recover("form");
  }

  void play_round() {
    if (timeline_.chance(1)) return work_on_full_disks();
    const uint64_t promotions = ledger_.promotions();
    ledger_.allow(timeline_.chance(10) ? 150 : 20);
    timeline_.run_for(timeline_.between(0, 40));
    crashes_voters_ = timeline_.chance(25);
    for (int faults = timeline_.one_of({1, 1, 1, 2, 2, 3, 5}); faults > 0; --faults) {
      const int active = group_.active();
      faults_.strike_any(active >= 0 && timeline_.chance(70) ? active : any_member());
      timeline_.run_for(timeline_.between(0, timeline_.chance(70) ? 20 : timeout_ms()));
    }
    timeline_.run_until([&] { return ledger_.promotions() > promotions; }, 2 * timeout_ms());
    timeline_.run_for(timeline_.between(0, 40));
    crashes_voters_ = false;
    if (timeline_.chance(20)) return;
    faults_.end_all();
    if (timeline_.chance(10)) return recover("recover");
    timeline_.run_until([this] { return group_.active() >= 0; }, 2 * timeout_ms());
  }

  // Puts may be refused, and all else must go on, across failovers too.
  void work_on_full_disks() {
    ledger_.set_large_changes(false);
    recover("recover");
    if (!faults_.review_victims()) return ledger_.set_large_changes(true);
    timeline_.run_for(5000);
    GROUP_TRACE(timeline_, "most disks are full");
    ++timeline_.tally["full disks on most members"];
    const size_t usual_depth = ledger_.set_usual_depth(1000);
    for (int member = 0; member < group_.size(); ++member) {
      SimulatedDisk& disk = group_[member].disk();
      if (timeline_.chance(90)) disk.set_capacity(disk.used_bytes());
    }
    for (int turn = 0; turn < 6 && timeline_.ok(); ++turn) {
      if (turn == 4) ledger_.set_usual_depth(usual_depth);
      if (!serves(150)) timeline_.object("the group stopped on full disks");
      if (timeline_.ok() && timeline_.chance(50)) group_[any_member()].kill();
    }
    recover("recover from full disks");
    ledger_.set_large_changes(true);
  }

  int64_t timeout_ms() const { return settings_.replica.election_timeout_ms; }

  // Whether it came true. Members that end by themselves are started again.
  bool await(const std::function<bool()>& condition) {
    for (const int64_t end_ms = timeline_.now_ms() + kRecoveryMs;
         timeline_.ok() && timeline_.now_ms() < end_ms;) {
      group_.start_all();
      timeline_.run_for(25);
      if (condition()) return true;
    }
    return false;
  }

  bool serves(uint64_t commits) {
    const uint64_t wanted = ledger_.acknowledged() + commits;
    const bool served = await([&] {
      ledger_.allow(4 * commits);
      return ledger_.acknowledged() >= wanted;
    });
    ledger_.allow(0);
    return served;
  }

  void recover(const std::string& verb) {
    faults_.end_all();
    if (!serves(1) || !await([this] { return group_.all_agree(); }))
      timeline_.object("the group did not " + verb);
  }

  void finish() {
    if (!timeline_.ok()) return;
    recover("serve again");
    faults_.restart_victims();
    recover("serve again");
    ledger_.set_allowance_of_new_leaders(0);
    // Stray frames arrive, and each member reads its messages.
    timeline_.run_for(5000);
    if (!await([this] { return group_.all_agree(); })) timeline_.object("the members do not agree");
    for (int member = 0; member < group_.size() && timeline_.ok(); ++member)
      ledger_.check_copy(group_[member].disk());
  }

  Timeline& timeline_;
  Ledger& ledger_;
  const Bug bug_;
  const GroupSettings settings_ = choose_settings();
  SimulatedGroup group_{timeline_, settings_,
                        [this](Machine& machine, DiskStore& store) { return ledger_.serve(machine, store); }};
  Faults faults_{timeline_, group_};
  bool crashes_voters_ = false;
};

}  // namespace

std::string run_group(uint64_t seed, int rounds, Tally& tally, Bug bug, bool tracing) {
  ManualClock clock;
  SeededRandom random(seed);
  Timeline timeline(clock, random, tracing);
  Ledger ledger(timeline, {.most_rest_ms = timeline.one_of<int64_t>({2, 10, 30}),
                           .usual_depth = timeline.one_of<size_t>({3, 20, 80}),
                           .large_percent = timeline.one_of({0, 2, 10}),
                           .acknowledges_early = bug == Bug::kAcknowledgingBeforeTheQuorum});
  std::unique_ptr<SimulatedDisk> disk;
  if (timeline.chance(30)) {
    disk = std::make_unique<SimulatedDisk>();
    TENACE_CHECK(create_store(*disk, kStoreFolder, random, kMinSegmentBytes).ok());
  }
  const int groups = timeline.one_of({1, 1, 2, 3});
  for (int group = 0; group < groups && timeline.ok(); ++group) {
    if (disk && (group == 0 || timeline.chance(50))) ledger.work_alone(*disk, 80);
    disk = GroupRun(timeline, ledger, bug).run(std::move(disk), rounds / groups);
    ledger.end_group();
  }
  tally["commits acknowledged"] += ledger.acknowledged();
  tally["puts refused"] += ledger.refused_puts();
  for (const auto& [what, times] : timeline.tally) tally[what] += times;
  return timeline.violation();
}

}  // namespace tenace::group_sim
