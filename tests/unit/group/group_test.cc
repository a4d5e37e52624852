// One promise of a group at a time. The ledger judges every test besides: nothing acknowledged may be lost.
#include <gtest/gtest.h>

#include "group/faults.h"
#include "group/ledger.h"
#include "replica/set_aside.h"

namespace tenace::group_sim {
namespace {

constexpr int64_t kLongMs = 10'000;

class Group : public testing::Test {
 protected:
  explicit Group(int members = 3)
      : group(timeline,
              {.members = members,
               .replica = {.store = {.cache_bytes = 2 << 10},
                           .retained_bytes = 64 << 10,
                           .segment_bytes = kMinSegmentBytes}},
              [this](Machine& machine, DiskStore& store) { return ledger.serve(machine, store); }) {
    ledger.set_allowance_of_new_leaders(0);
  }

  void TearDown() override {
    faults.end_all();
    ASSERT_TRUE(agrees()) << timeline.violation() << group.describe();
    timeline.run_for(1000);
    for (int member = 0; member < group.size(); ++member) ledger.check_copy(group[member].disk());
    EXPECT_EQ(timeline.violation(), "");
  }

  bool agrees() {
    return timeline.run_until([this] { return group.all_agree(); }, kLongMs);
  }
  // Whether that many more commits are acknowledged in time.
  bool works(uint64_t commits = 20, int64_t limit_ms = kLongMs) {
    const uint64_t wanted = ledger.acknowledged() + commits;
    for (const int64_t end_ms = timeline.now_ms() + limit_ms;
         ledger.acknowledged() < wanted && timeline.now_ms() < end_ms && timeline.ok();
         timeline.run_for(10)) {
      ledger.allow(10);
    }
    ledger.allow(0);
    return ledger.acknowledged() >= wanted;
  }
  // The leader, and two followers.
  std::array<int, 3> form() {
    group.start_all();
    EXPECT_TRUE(works() && agrees());
    const int leader = std::max(group.active(), 0);
    return {leader, (leader + 1) % group.size(), (leader + 2) % group.size()};
  }
  ReplicaStatus status(int member) { return group[member].replica()->status(); }
  void isolate(int member) {
    for (int other = 0; other < group.size(); ++other) {
      group.block(member, other);
      group.block(other, member);
    }
  }
  void fill_disk(int member) { group[member].disk().set_capacity(group[member].disk().used_bytes()); }
  // Changes a byte in each block of the files whose names have `part`.
  void damage_files(int member, std::string_view part, size_t first_byte) {
    SimulatedDisk& disk = group[member].disk();
    for (const std::string& path : disk.paths()) {
      if (path.find(part) == std::string::npos) continue;
      std::string bytes = disk.contents(path);
      for (size_t at = first_byte; at < bytes.size(); at += kBlockBytes) bytes[at] ^= 1;
      disk.set_contents(path, std::move(bytes));
    }
  }
  void expect_no_leader_without(int leader, int lost, int behind) {
    group[leader].kill();
    group.heal();
    group.start(lost);
    EXPECT_FALSE(works(1));
    EXPECT_NE(status(lost).waiting_for.find("a copy from an active instance"), std::string::npos);
    EXPECT_NE(status(behind).waiting_for.find("has no copy"), std::string::npos);
    group.start(leader);
    EXPECT_TRUE(works());
  }

  ManualClock clock;
  SeededRandom random{1};
  Timeline timeline{clock, random, false};
  Ledger ledger{timeline, {.most_rest_ms = 2, .usual_depth = 40}};
  SimulatedGroup group;
  Faults faults{timeline, group};
};

TEST_F(Group, FormsOnlyOnceAllItsMembersAreThere) {
  group.start(0);
  group.start(1);
  EXPECT_FALSE(works(1));
  EXPECT_NE(status(0).waiting_for.find("c does not answer"), std::string::npos);
  group.start(2);
  EXPECT_TRUE(works());
}

TEST_F(Group, ALeaderWithoutAMajorityAcknowledgesNothingAndStandsDown) {
  const auto [leader, one, other] = form();
  group[one].cut_power();
  group[other].cut_power();
  EXPECT_FALSE(works(1, 2500));
  EXPECT_FALSE(group[leader].replica()->serving());
}

TEST_F(Group, AKilledLeaderIsReplacedWithoutATimeOut) {
  group[form()[0]].kill();
  EXPECT_TRUE(works(1, 200));
}

TEST_F(Group, ASilentLeaderIsReplacedAfterOneTimeOut) {
  isolate(form()[0]);
  EXPECT_FALSE(works(1, 800));
  EXPECT_TRUE(works(1, 700));
}

TEST_F(Group, AMemberThatWasCutOffDoesNotDisturbTheLeader) {
  const auto [leader, away, other] = form();
  const uint64_t term = status(leader).term;
  isolate(away);
  timeline.run_for(kLongMs);
  group.heal();
  EXPECT_TRUE(works() && agrees());
  EXPECT_EQ(status(leader).term, term);
}

TEST_F(Group, AMemberCatchesUpByEntriesOrElseByACopy) {
  const auto [leader, away, other] = form();
  for (const uint64_t commits : {3, 300}) {
    group[away].kill();
    EXPECT_TRUE(works(commits));
    group.start(away);
    EXPECT_TRUE(agrees());
    EXPECT_EQ(status(away).rebases, commits == 3 ? 0U : 1U);
  }
}

TEST_F(Group, EachMemberCanBeRestartedOrReplacedInTurn) {
  form();
  for (int member = 0; member < 2 * group.size(); ++member) {
    Machine& machine = group[member % group.size()];
    machine.stop_cleanly();
    ASSERT_TRUE(timeline.run_until([&] { return machine.replica() == nullptr; }, 200));
    EXPECT_TRUE(works(5, 200));
    if (member >= group.size()) machine.replace_disk();
    group.start_all();
    EXPECT_TRUE(works() && agrees());
  }
}

TEST_F(Group, AnEmptyDiskGivesNoVoteToAMemberThatIsBehind) {
  const auto [leader, lost, behind] = form();
  isolate(behind);
  EXPECT_TRUE(works());
  group[lost].cut_power();
  group[lost].replace_disk();
  expect_no_leader_without(leader, lost, behind);
}

TEST_F(Group, ADamagedStoreGivesNoVoteAndIsKeptUntilItIsReplaced) {
  const auto [leader, lost, behind] = form();
  isolate(behind);
  EXPECT_TRUE(works());
  group[lost].cut_power();
  damage_files(lost, "checkpoint", kSealHeaderBytes);
  group.start(lost);
  group[lost].kill();
  EXPECT_TRUE(*group::has_store_set_aside(group[lost].disk(), kStoreFolder));
  expect_no_leader_without(leader, lost, behind);
  EXPECT_TRUE(agrees());
  timeline.run_for(100);
  EXPECT_FALSE(*group::has_store_set_aside(group[lost].disk(), kStoreFolder));
}

TEST_F(Group, AMemberWithUnreadableSectorsCopiesTheOthers) {
  const int member = form()[1];
  for (const uint64_t offset : {size_t{0}, kBlockBytes}) {
    group[member].kill();
    SimulatedDisk& disk = group[member].disk();
    for (const std::string& path : disk.paths()) {
      if (path.starts_with("/store/segment")) disk.make_unreadable(path, offset);
    }
    group.start(member);
    ASSERT_TRUE(works() && agrees()) << timeline.violation();
    EXPECT_EQ(status(member).rebases, 1U);
  }
}

TEST_F(Group, ALeaderThatCannotServeYetGivesACopyToTheMemberThatItNeeds) {
  const auto [leader, behind, other] = form();
  group[behind].kill();
  EXPECT_TRUE(works(300));
  group[leader].kill();
  group.start(behind);
  EXPECT_TRUE(works());
}

TEST_F(Group, TwoEmptyDisksDoNotFoundANewGroupOverTheThird) {
  const auto [leader, one, other] = form();
  for (int member = 0; member < group.size(); ++member) group[member].cut_power();
  std::unique_ptr<SimulatedDisk> kept = group[one].disk().clone();
  group[one].replace_disk();
  group[other].replace_disk();
  group.start_all();
  EXPECT_FALSE(works(1));
  group[one].kill();
  group[one].replace_disk(std::move(kept));
}

TEST_F(Group, ALostMajorityIsRecoveredFromTheSurvivor) {
  const int survivor = form()[1];
  for (int member = 0; member < group.size(); ++member) {
    group[member].cut_power();
    if (member != survivor) group[member].replace_disk();
  }
  ASSERT_TRUE(make_seed(group[survivor].disk(), kStoreFolder, random, group[survivor]).ok());
  ledger.end_group();
  group.forget_terms();
  group.start_all();
  EXPECT_TRUE(works());
}

TEST_F(Group, DamagedMessagesAreReplacedWithoutAGetFailing) {
  const int leader = form()[0];
  EXPECT_TRUE(works(200) && agrees());
  timeline.run_for(3000);  // For a checkpoint.
  damage_files(leader, "segment", kBlockBytes + 300);
  EXPECT_TRUE(works(200));
  EXPECT_GT(status(leader).repaired_messages, 0U);
  EXPECT_EQ(timeline.tally["TEN1014"], 0U);
  timeline.run_for(3000);
  group[leader].kill();
  group.start(leader);
  timeline.run_for(kLongMs);
}

TEST_F(Group, ASlowFollowerDoesNotSlowTheMajority) {
  const auto [leader, slow, other] = form();
  group[slow].set_sync_ms(5000, 5000);
  EXPECT_TRUE(works(500, 3000));
  EXPECT_EQ(group.active(), leader);
  EXPECT_GT(status(leader).members[slow].backlog_bytes, 0U);
}

TEST_F(Group, AFullFollowerDoesNotStopTheMajority) {
  const auto [leader, full, other] = form();
  fill_disk(full);
  // It has room again whenever it reclaims a segment, so it is looked at often.
  bool was_full = false;
  for (int round = 0; round < 100; ++round) {
    ASSERT_TRUE(works(10));
    was_full |= status(leader).members[full].health == MemberHealth::kDiskFull;
  }
  EXPECT_TRUE(was_full);
  EXPECT_EQ(ledger.refused_puts(), 0U);
}

TEST_F(Group, ALeaderWithASlowDiskHandsOver) {
  const int slow = form()[0];
  group[slow].set_sync_ms(5000, 5000);
  EXPECT_TRUE(works(100, 3000));
  EXPECT_NE(group.active(), slow);
}

TEST_F(Group, ALeaderWithAFullDiskHandsOver) {
  const int full = form()[0];
  fill_disk(full);
  EXPECT_TRUE(works(1000));
  EXPECT_NE(group.active(), full);
  EXPECT_EQ(ledger.refused_puts(), 0U);
}

TEST_F(Group, WithEveryDiskFullPutsAreRefusedAndGetsGoOn) {
  form();
  ledger.set_usual_depth(2000);
  for (int member = 0; member < group.size(); ++member) fill_disk(member);
  ledger.set_large_changes(false);
  EXPECT_TRUE(works(1000, 3 * kLongMs)) << group.describe();
  EXPECT_GT(ledger.refused_puts(), 0U);
}

TEST_F(Group, FramesFromOutsideTheGroupAndDamagedFramesAreRefused) {
  const auto [leader, one, other] = form();
  Replica& replica = *group[leader].replica();
  const std::string foreign = group::encode_frame({replica.group_id() + 2, 0, group::Report{}});
  EXPECT_NE(replica.receive(group[one].name(), foreign).error().text.find("another group"),
            std::string::npos);
  EXPECT_FALSE(replica.receive("stranger", foreign).ok());
  EXPECT_FALSE(replica.receive(group[one].name(), foreign.substr(1)).ok());
  EXPECT_FALSE(replica.receive(group[one].name(), "").ok());
  EXPECT_EQ(status(leader).refused_frames, 4U);
  EXPECT_TRUE(works());
}

// Holds a store and does nothing with it.
class Idler final : public Service, RecoveryVisitor {
 public:
  explicit Idler(DiskStore& store) : store(store) { TENACE_CHECK(store.recover(*this).ok()); }
  void poll() override { store.flush(); }
  int64_t next_deadline_ms() const override { return INT64_MAX; }

  DiskStore& store;

 private:
  Status state(StateKind, std::string_view, std::string_view) override { return {}; }
  Status message(const RecoveredMessage&) override { return {}; }
};

TEST(LeaderStore, NoCallbackOfAnEngineRunsOrLivesAfterItIsDetached) {
  ManualClock clock;
  SeededRandom random(1);
  Timeline timeline(clock, random, false);
  SimulatedGroup group(timeline,
                       {.replica = {.store = {.cache_bytes = 0}, .segment_bytes = kMinSegmentBytes}},
                       [](Machine&, DiskStore& store) { return std::make_unique<Idler>(store); });
  group.start_all();
  ASSERT_TRUE(timeline.run_until([&] { return group.all_agree(); }, kLongMs));
  Machine& leader = group[group.active()];
  leader.disk().set_cache_warm(false);
  DiskStore& store = static_cast<Idler*>(leader.service())->store;
  const Slot slot = *store.add(Persistence::kPersistent, "", SharedBytes(std::string(20'000, 'x')));
  store.commit({.adds = {slot}}, [] {});
  timeline.run_for(2000);

  const auto calls = std::make_shared<int>(0);
  store.read(slot, [calls](const Result<SharedBytes>&) { ++*calls; });
  store.commit({.backouts = {slot}}, [calls] { ++*calls; });
  store.commit({}, [calls] { ++*calls; });
  store.when_drained([calls] { ++*calls; });
  const Slot uncommitted = *store.add(Persistence::kNotPersistent, "", SharedBytes(std::string("x")));
  const MessageNumber number = store.number(uncommitted);
  leader.demote();
  EXPECT_EQ(store.number(uncommitted), number) << "an engine looks its messages up while it is destroyed";
  EXPECT_EQ(calls.use_count(), 1);
  timeline.run_for(2000);
  EXPECT_EQ(*calls, 0);
  EXPECT_TRUE(group.all_agree());
}

class GroupOfFive : public Group {
 protected:
  GroupOfFive() : Group(5) {}
};

TEST_F(GroupOfFive, OutlivesTwoDisksButNotAThirdMember) {
  const auto [leader, one, other] = form();
  for (const int member : {leader, one}) {
    group[member].cut_power();
    group[member].replace_disk();
  }
  EXPECT_TRUE(works() && timeline.run_until([&] { return group.in_sync(other); }, kLongMs));
  timeline.run_for(100);
  group[other].kill();
  EXPECT_FALSE(works(1));
}

}  // namespace
}  // namespace tenace::group_sim
