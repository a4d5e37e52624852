#include "store/log_fetcher.h"
#include "store_fixture.h"

namespace tenace {
namespace {

// Three messages in the first segment, which is full, and none of them in memory.
class Fetching : public StoreFixture {
 protected:
  Fetching() {
    for (const char* name : {"one", "two", "three"}) put(name, 100);
    put("filler", 2 * kSegment);
    close();
    crash_and_open();
    prefetched_by_start = disk.take_prefetched();
  }

  std::vector<std::string> prefetched_by_start;
};

TEST_F(Fetching, AStartAsksAheadForEachIndexAndItsSegment) {
  ASSERT_GE(paths_with("index").size(), 2U);
  for (const std::string& path : {paths_with("index")[0], paths_with("index")[1], paths_with("segment")[0]}) {
    EXPECT_EQ(std::ranges::count(prefetched_by_start, path), 1) << path;
  }
}

TEST_F(Fetching, AScatteredReadThatMissesThePageCacheGoesStraightToTheDisk) {
  for (const char* name : {"three", "two", "one"}) EXPECT_EQ(read(name), body(name, 100));
  EXPECT_EQ(executor.direct_reads(), 3U);
}

TEST_F(Fetching, ReadsInOrderAreLeftToThePageCache) {
  for (const char* name : {"one", "two", "three"}) EXPECT_EQ(read(name), body(name, 100));
  EXPECT_EQ(executor.direct_reads(), 1U);
}

TEST_F(Fetching, AWarmPageCacheServesScatteredReadsToo) {
  disk.set_cache_warm(true);
  for (const char* name : {"three", "two", "one"}) EXPECT_EQ(read(name), body(name, 100));
  EXPECT_EQ(executor.direct_reads(), 0U);
}

TEST_F(Fetching, ASegmentThatIsReadOftenIsPrefetchedOnceAndThenLookedForInTheCache) {
  const auto read_often = [this] {
    for (uint32_t i = 0; i < LogFetcher::kDirectReadsBeforePrefetch; ++i) read("one");
  };
  read_often();
  EXPECT_EQ(disk.take_prefetched(), std::vector{paths_with("segment").front()});
  read_often();
  EXPECT_TRUE(disk.take_prefetched().empty());
  disk.set_cache_warm(true);
  read_often();
  EXPECT_EQ(executor.direct_reads(), 2 * LogFetcher::kDirectReadsBeforePrefetch);
}

TEST_F(Fetching, ADirectReadIsCheckedAndItsFailureReported) {
  damage("segment", body("two", 100));
  EXPECT_NE(read("two").find("message 2 is damaged"), std::string::npos);
  const std::string path = paths_with("segment").front();
  disk.make_unreadable(path, disk.contents(path).find(body("one", 100)));
  EXPECT_NE(read("one").find("message 1 is unreadable"), std::string::npos);
  EXPECT_EQ(executor.direct_reads(), 2U);
}

TEST_F(Fetching, AMessageThatMovesDuringItsDirectReadIsFoundInItsNewPlace) {
  get("filler");
  std::string payload;
  store->read(slots.at("two"), [&](const Result<SharedBytes>& bytes) { payload = bytes->view(); });
  EXPECT_TRUE(store->busy());
  const std::string first = paths_with("segment").front();
  const auto run_all_but_reads = [this] {
    do {
      store->flush();
    } while (executor.step(Lane::kLog) || executor.step(Lane::kBackground));
  };
  for (int round = 0; round < 24; ++round) {
    const Slot filler = *store->add(Persistence::kPersistent, "", SharedBytes(std::string(kSegment, 'f')));
    const Slot stuck = *store->add(Persistence::kPersistent, "", SharedBytes(std::string(1000, 's')));
    store->commit({.adds = {filler, stuck}}, [] {});
    store->commit({.removes = {filler}}, [this, filler] { store->release(filler); });
    store->tick();
    run_all_but_reads();
  }
  ASSERT_TRUE(paths_with(first).empty());
  settle();
  EXPECT_EQ(payload, body("two", 100));
}

}  // namespace
}  // namespace tenace
