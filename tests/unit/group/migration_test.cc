// Each released store and backup goes through each change that a later release makes to it, with a power cut
// at every I/O call.
#include <filesystem>
#include <fstream>
#include <sstream>

#include <gtest/gtest.h>

#include "group/simulated_group.h"
#include "store/checkpoint.h"
#include "store/offline.h"
#include "support/manual_executor.h"

namespace tenace::group_sim {
namespace {

class Ignored final : public RecoveryVisitor, public Service {
  Status state(StateKind, std::string_view, std::string_view) override { return {}; }
  Status message(const RecoveredMessage&) override { return {}; }
  void poll() override {}
  int64_t next_deadline_ms() const override { return INT64_MAX; }
};

class Migration : public testing::TestWithParam<const char*> {
 protected:
  using Step = std::function<Status(SimulatedDisk&)>;

  Migration() {
    for (const auto& entry :
         std::filesystem::directory_iterator(std::string(TENACE_FIXTURES "/") + GetParam())) {
      std::ostringstream bytes;
      bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      original->set_contents(std::string(kStoreFolder) + "/" + entry.path().filename().string(), bytes.str());
    }
    expected = contents_of(*original);
    EXPECT_NE(expected.find("backed out twice"), std::string::npos) << expected;
  }

  // After each cut, the store is whole and the step can be taken again. `original` is then what it leaves.
  void sweep(const Step& step) {
    for (uint64_t calls = 0;; ++calls) {
      std::unique_ptr<SimulatedDisk> disk = original->clone();
      disk->fail_after(calls, SimulatedDisk::Fault::kPowerCut);
      const Status status = step(*disk);
      const bool struck = disk->fault_struck();
      ASSERT_TRUE(struck || status.ok()) << status.error().text;
      disk->restart(random);
      ASSERT_TRUE(contents_of(*disk) == expected) << "after a cut at call " << calls;
      if (!struck) {
        EXPECT_GT(calls, 10U);
        original = std::move(disk);
        return;
      }
      ASSERT_TRUE(step(*disk).ok() && contents_of(*disk) == expected) << "when repeated after call " << calls;
    }
  }

  // It writes a batch and a checkpoint of today's format, and changes nothing.
  Status start_and_stop(SimulatedDisk& disk) {
    ManualExecutor executor;
    Ignored ignored;
    const std::unique_ptr<DiskStore> store = open_store(disk, kStoreFolder, executor, logger);
    TENACE_TRY(store->recover(ignored));
    store->commit({.changes = {{StateKind::kChannel, "no such key", std::nullopt}}}, [] {});
    for (store->flush(); !executor.idle(); store->flush()) executor.run_all();
    return store->close({});
  }
  Status seed(SimulatedDisk& disk) { return make_seed(disk, kStoreFolder, random, logger); }

  SeededRandom random{1};
  RecordingLogger logger;
  std::unique_ptr<SimulatedDisk> original = std::make_unique<SimulatedDisk>();
  std::string expected;
};

TEST_P(Migration, TheFirstStartAndStopSurviveAPowerCutAtEachCall) {
  sweep([this](SimulatedDisk& disk) { return start_and_stop(disk); });
  EXPECT_EQ(original->contents("/store/checkpoint-a")[8], kFormatVersion);
}

TEST_P(Migration, BecomingASeedAndAloneAgainSurviveAPowerCutAtEachCall) {
  sweep([this](SimulatedDisk& disk) { return seed(disk); });
  EXPECT_TRUE(*is_member_store(*original, kStoreFolder));
  sweep([this](SimulatedDisk& disk) { return make_lone(disk, kStoreFolder, logger); });
  EXPECT_FALSE(*is_member_store(*original, kStoreFolder));
}

TEST_P(Migration, ACopyThatIsCutShortNeverPassesForAQueueManager) {
  sweep([this](SimulatedDisk& disk) -> Status {
    const std::string copy = "/copy" + std::to_string(random.next());
    const Status status = copy_store(disk, kStoreFolder, copy, random, KeptMessages::kLeave).status();
    const std::unique_ptr<SimulatedDisk> left = disk.clone();
    const Result<StateMap> state = read_store_state(*left, copy);
    if (status.ok() || (state.ok() && !state->empty())) {
      EXPECT_TRUE(contents_of(*left, copy) == expected);
    }
    return status;
  });
}

INSTANTIATE_TEST_SUITE_P(Of, Migration,
                         testing::Values("store-1", "store-1-stopped", "store-1-killed", "backup-1/store",
                                         "store-2"));

class Rejoining : public Migration {};

TEST_P(Rejoining, AMembersStoreOpensWithItsPendingEntriesAndCanStandAlone) {
  ManualClock clock;
  Timeline timeline(clock, random, false);
  SimulatedGroup group(timeline, {.replica = {.segment_bytes = 2 * kMinSegmentBytes}}, {});
  group[1].replace_disk(original->clone());
  ASSERT_TRUE(group[1].start().ok());
  const ReplicaStatus status = group[1].replica()->status();
  EXPECT_GT(status.written_index, status.applied_index);
  sweep([this](SimulatedDisk& disk) { return make_lone(disk, kStoreFolder, logger); });
}

INSTANTIATE_TEST_SUITE_P(Of, Rejoining, testing::Values("member-2/store"));

class Growth : public Migration {};

TEST_P(Growth, FromASeedToAGroupSurvivesAPowerCutAtEachCall) {
  ASSERT_TRUE(seed(*original).ok());
  const uint32_t segment_bytes = load_checkpoint(*original, kStoreFolder)->checkpoint.segment_bytes;
  for (const int victim : {0, 1}) {
    bool struck = true;
    for (uint64_t calls = 0; struck; ++calls) {
      ManualClock clock;
      Timeline timeline(clock, random, false);
      SimulatedGroup group(timeline, {.replica = {.segment_bytes = segment_bytes}},
                           [](Machine&, DiskStore&) { return std::make_unique<Ignored>(); });
      const auto formed = [&] { return group.all_agree(); };
      group[0].replace_disk(original->clone());
      group[victim].disk().fail_after(calls, SimulatedDisk::Fault::kPowerCut);
      group.start_all();
      timeline.run_until([&] { return formed() || group[victim].replica() == nullptr; }, 10'000);
      struck = group[victim].replica() == nullptr;
      for (int member = 0; member < group.size(); ++member) group[member].cut_power();
      group.start_all();
      ASSERT_TRUE(timeline.run_until(formed, 10'000)) << timeline.violation() << group.describe();
      for (int member = 0; member < group.size(); ++member) {
        ASSERT_TRUE(contents_of(group[member].disk()) == expected) << "after a cut at call " << calls;
      }
      EXPECT_TRUE(struck || calls > 10);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Growth, testing::Values("store-1-killed"));

}  // namespace
}  // namespace tenace::group_sim
