#include "store_fixture.h"

namespace tenace {
namespace {

using Durability = StoreFixture;
using Space = StoreFixture;
using NonPersistent = StoreFixture;
constexpr Persistence kNot = Persistence::kNotPersistent;

TEST_F(Durability, OnlyWhatWasCommittedComesBackWithItsNumberAndCounts) {
  put("got", 10);
  put("kept", 10);
  const MessageNumber number = store->number(slots["kept"]);
  ASSERT_TRUE(store->add(Persistence::kPersistent, "staged", SharedBytes("x")).ok());
  get("got");
  commit({.backouts = {slots["kept"]},
          .changes = {{StateKind::kObject, "a", "1"}, {StateKind::kChannel, "b", "2"}}});
  commit({.backouts = {slots["kept"]}, .changes = {{StateKind::kChannel, "b", std::nullopt}}});
  for (const bool from_checkpoint : {false, true}) {
    if (from_checkpoint) close();
    crash_and_open();
    EXPECT_EQ(backout_counts, (decltype(backout_counts){{"kept", 2}}));
    EXPECT_EQ(states, (decltype(states){{"a", "1"}}));
    EXPECT_EQ(store->number(slots["kept"]), number);
    EXPECT_EQ(read("kept"), body("kept", 10));
  }
  put("new", 0);
  EXPECT_GT(store->number(slots["new"]), number);
}

TEST_F(Durability, ABodyAndATransactionMaySpanSegments) {
  put("long", 20 * kSegment);
  commit({.changes = {{StateKind::kInDoubt, "wide", std::string(2 * kSegment, 'w')}}});
  crash_and_open();
  EXPECT_EQ(read("long"), body("long", 20 * kSegment));
  EXPECT_EQ(states["wide"], std::string(2 * kSegment, 'w'));
}

TEST_F(Durability, AnEmptyTransactionWaitsItsTurnAndWritesNothing) {
  std::string order;
  store->commit({}, [&] { order += "a"; });
  store->commit({.changes = {{StateKind::kObject, "k", "v"}}}, [&] { order += "b"; });
  store->commit({}, [&] { order += "c"; });
  EXPECT_EQ(order, "");
  EXPECT_TRUE(store->busy());
  settle();
  EXPECT_EQ(order, "abc");
  EXPECT_EQ(store->stats().log_syncs, 1U);
  EXPECT_FALSE(store->busy());
}

TEST_F(Durability, AStagedBodyThatLeftMemoryCanBeReadBeforeItsCommit) {
  slots["big"] = *store->add(Persistence::kPersistent, "big", SharedBytes(body("big", 10'000)));
  EXPECT_EQ(read("big"), body("big", 10'000));
  EXPECT_EQ(store->stats().body_reads, 1U);
}

TEST_F(Durability, AFailedSyncIsFatalOnce) {
  disk.fail_after(1, SimulatedDisk::Fault::kError);
  for (int tries = 0; tries < 2; ++tries) {
    store->commit({.changes = {{StateKind::kObject, "k", "v"}}}, [] { ADD_FAILURE() << "acknowledged"; });
    tick();
  }
  EXPECT_EQ(fatal_errors, 1);
  EXPECT_TRUE(logger.contains("TEN1001"));
  EXPECT_FALSE(store->close({}).ok());
}

TEST_F(Durability, PutsWaitWhileTheDiskIsBehind) {
  ASSERT_TRUE(store->add(Persistence::kPersistent, "big", SharedBytes(body("big", 3 * kSegment))).ok());
  ASSERT_TRUE(store->congested());
  int drained = 0;
  store->when_drained([&] { ++drained; });
  settle();
  store->when_drained([&] { ++drained; });
  EXPECT_EQ(drained, 1);
  settle();
  EXPECT_EQ(drained, 2);
}

TEST_F(Space, MessagesThatAreNeverGotDoNotPinTheLog) {
  constexpr int kMessages = 1500;  // 140 segments.
  uint64_t most_bytes = 0;
  for (int count = 0; count < kMessages; ++count) {
    const std::string name = std::to_string(count);
    put(name, count % 15 == 0 ? 100 : 1500);
    if (count % 15 != 0) get(name);
    if (count % 50 == 0) most_bytes = std::max(most_bytes, disk.used_bytes());
  }
  EXPECT_LT(most_bytes, 36 * kSegment);
  crash_and_open();
  ASSERT_EQ(slots.size(), size_t{kMessages / 15});
  for (const auto& [name, slot] : slots) {
    EXPECT_EQ(read(name), body(name, 100));
    EXPECT_EQ(store->number(slot), std::stoul(name) + 1);
  }
}

TEST_F(Space, ARestartReadsIndexesAndNotBodies) {
  for (int count = 0; count < 20; ++count) put(std::to_string(count), 10'000);
  close();
  cut_power();
  disk.make_unreadable(root + "/segment-0000000002", kSegment / 2);
  EXPECT_EQ(open(), "");
  EXPECT_EQ(slots.size(), 20U);
  EXPECT_TRUE(logger.lines().empty());
}

TEST_F(Space, AnIdleStoreShrinksBackAndThenRests) {
  const uint64_t when_new = disk.used_bytes();
  put("big", 30 * kSegment);
  get("big");
  tick(6);
  EXPECT_LE(disk.used_bytes(), when_new + kSegment);
  const uint64_t calls = disk.io_count();
  tick(5);
  EXPECT_EQ(disk.io_count(), calls);
}

TEST_F(Space, AFullDiskRefusesOnlyPutsAndServiceReturnsByItself) {
  disk.set_capacity(14 * kSegment);
  int count = 0;
  const auto fill = [&] {
    Status status;
    while (status.ok()) status = try_put(std::to_string(++count), 500);
    EXPECT_EQ(status.reason(), MQRC_Q_SPACE_NOT_AVAILABLE);
  };
  fill();
  EXPECT_EQ(store->check_room().reason(), MQRC_Q_SPACE_NOT_AVAILABLE);
  EXPECT_TRUE(logger.contains("TEN1008"));
  EXPECT_TRUE(store->stats().disk_full);

  // Each get takes a block of log, far more in all than the reserve. Somebody else takes any byte that is
  // freed.
  const size_t queued = slots.size();
  ASSERT_GT(queued * kBlockBytes, 10 * kSegment);
  crash_and_open();
  ASSERT_EQ(slots.size(), queued);
  while (!slots.empty()) {
    disk.set_capacity(disk.used_bytes());
    const std::string name = std::next(slots.begin(), static_cast<long>(random.below(slots.size())))->first;
    ASSERT_EQ(read(name), body(name, 500));
    ASSERT_NO_FATAL_FAILURE(get(name));
  }
  tick(2);
  put("again", 500);

  fill();
  disk.set_capacity(UINT64_MAX);
  put("at once", 500);
  tick(2);
  EXPECT_FALSE(store->stats().disk_full);
  EXPECT_EQ(fatal_errors, 0);
}

TEST_F(Space, AFullDiskDrainsWithAReportForEachGet) {
  disk.set_capacity(17 * kSegment);
  int count = 0;
  while (try_put(std::to_string(count), 500).ok()) ++count;
  ASSERT_GT(count * kBlockBytes, 16 * kSegment);
  for (int number = 0; number < count; ++number) {
    const std::string name = "report " + std::to_string(number);
    const Result<Slot> report = store->add_from_reserve(name, SharedBytes(body(name, 100)));
    ASSERT_TRUE(report.ok()) << number;
    commit({.adds = {*report}, .removes = {slots.at(std::to_string(number))}});
    release(std::to_string(number));
    disk.set_capacity(disk.used_bytes());
  }
  crash_and_open();
  EXPECT_EQ(slots.size(), count);
  EXPECT_EQ(read("report 0"), body("report 0", 100));
}

TEST_F(Space, AMessageThatIsTooLargeForTheDiskTakesNoneOfIt) {
  const uint64_t used = disk.used_bytes();
  disk.set_capacity(used + 10 * kSegment);
  EXPECT_EQ(try_put("huge", 20 * kSegment).reason(), MQRC_Q_SPACE_NOT_AVAILABLE);
  EXPECT_EQ(disk.used_bytes(), used);
  put("small", kSegment);
}

TEST_F(Space, GetsThatOutrunTheCheckpointOnAFullDiskWaitAndDoNotJam) {
  put("stays", 10);
  disk.set_capacity(disk.used_bytes());
  int asked = 0;
  int answered = 0;
  for (int round = 0; round < 200; ++round) {
    if (answered == asked) {
      ++asked;
      store->commit({.backouts = {slots["stays"]}}, [&] { ++answered; });
    }
    store->flush();
    // The background gets a turn only when the log cannot move.
    ASSERT_TRUE(executor.step(Lane::kLog) || executor.step()) << "jammed";
    executor.step(Lane::kLog);
  }
  settle();
  EXPECT_EQ(answered, asked);
  EXPECT_GT(answered * kBlockBytes, 6 * kSegment);
}

class OutgrownCheckpoint : public StoreFixture, public testing::WithParamInterface<int> {
 protected:
  // The messages use the spares up, and hold their segments so that none comes back.
  OutgrownCheckpoint() {
    put("stays", 10);
    disk.set_capacity(disk.used_bytes());
    for (int number = 0;; ++number) {
      const Result<Slot> slot = store->add_from_reserve(std::to_string(number), SharedBytes(body("x", 3000)));
      if (!slot.ok()) break;
      commit({.adds = {*slot}});
    }
  }
};

TEST_P(OutgrownCheckpoint, TakesItsSpaceFromTheReserveOnAFullDisk) {
  for (int round = 0; round < 100; ++round) {
    Transaction transaction{.backouts = {slots["stays"]}};
    if (round == GetParam())
      transaction.changes = {{StateKind::kInDoubt, "wide", std::string(kSegment / 4, 'w')}};
    ASSERT_NO_FATAL_FAILURE(commit(std::move(transaction))) << round;
  }
  crash_and_open();
  EXPECT_EQ(states["wide"], std::string(kSegment / 4, 'w'));
  EXPECT_EQ(backout_counts["stays"], 100U);
}

INSTANTIATE_TEST_SUITE_P(Space, OutgrownCheckpoint, testing::Range(0, 64, 3));

TEST_F(NonPersistent, TrafficWithinTheBudgetTouchesNoFile) {
  tick(5);
  const uint64_t calls = disk.io_count();
  for (int count = 0; count < 1000; ++count) {
    put("m", 2000, kNot);
    EXPECT_EQ(read("m"), body("m", 2000));
    release("m");
    if (count % 100 == 0) tick();
  }
  EXPECT_EQ(disk.io_count(), calls);
}

TEST_F(NonPersistent, BodiesLeaveMemoryForScratchFilesWhichAreReusedAndRemoved) {
  for (size_t count = 0; count < 100; ++count) put(std::to_string(count), count * 200, kNot);
  EXPECT_LE(store->stats().cached_bytes, cache_bytes);
  const uint64_t peak = disk.used_bytes();
  for (size_t count = 0; count < 100; ++count) {
    const std::string name = std::to_string(count);
    ASSERT_EQ(read(name), body(name, count * 200));
    release(name);
    put("again " + name, count * 200, kNot);
  }
  EXPECT_LT(disk.used_bytes(), peak + 2 * cache_bytes);
  while (slots.size() > 1) release(slots.rbegin()->first);
  tick();
  EXPECT_EQ(paths_with("scratch").size(), 1U);
  EXPECT_EQ(read("again 0"), body("again 0", 0));
  EXPECT_EQ(store->stats().log_syncs, 0U);

  close();
  EXPECT_TRUE(paths_with("scratch").empty());
}

TEST_F(NonPersistent, GivingScratchSpaceBackSparesTheCellsInUse) {
  for (int count = 0; count < 200; ++count) put(std::to_string(count), 4000, kNot);
  for (int count = 0; count < 200; ++count) {
    if (count % 23 != 0) release(std::to_string(count));
  }
  tick();
  EXPECT_GT(std::ranges::count(disk.contents(paths_with("scratch").at(0)), '\0'), 150 * 4000);
  for (const auto& [name, slot] : slots) EXPECT_EQ(read(name), body(name, 4000));
}

TEST_F(NonPersistent, AStartWipesScratchFilesAndADamagedCellIsAnError) {
  put("spilled", 20'000, kNot);
  damage("scratch", "spilled");
  EXPECT_NE(read("spilled").find("at offset 0: non-persistent message 1 is damaged"), std::string::npos);
  executor = {};
  EXPECT_EQ(open(), "");
  EXPECT_TRUE(slots.empty());
  EXPECT_TRUE(paths_with("scratch").empty());
}

TEST_F(NonPersistent, OnAFullDiskMemoryStaysBoundedAndNothingIsLost) {
  disk.set_capacity(disk.used_bytes());
  for (int count = 0; count < 100; ++count) {
    const Status status = try_put(std::to_string(count), 1000, kNot);
    EXPECT_TRUE(status.ok() || status.reason() == MQRC_Q_SPACE_NOT_AVAILABLE);
    tick();
  }
  EXPECT_LT(store->stats().cached_bytes, cache_bytes + 2000);
  for (const auto& [name, slot] : slots) EXPECT_EQ(read(name), body(name, 1000));
  disk.set_capacity(UINT64_MAX);
  tick();
  put("room again", 1000, kNot);
}

TEST_F(NonPersistent, KeptMessagesSurviveOneCleanStopOnly) {
  put("spilled", 20'000, kNot);
  put("dropped", 5, kNot);
  put("small", 5, kNot);
  close({{slots["spilled"], "spilled", 3}, {slots["small"], "small", 0}});
  crash_and_open();
  EXPECT_EQ(backout_counts, (decltype(backout_counts){{"small", 0}, {"spilled", 3}}));
  EXPECT_EQ(read("spilled"), body("spilled", 20'000));
  put("later", 1);
  EXPECT_GT(store->number(slots["later"]), store->number(slots["small"]));
  crash_and_open();
  EXPECT_EQ(backout_counts, (decltype(backout_counts){{"later", 0}}));
}

}  // namespace
}  // namespace tenace
