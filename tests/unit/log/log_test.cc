#include <gtest/gtest.h>

#include "log/checksum.h"
#include "log/log_reader.h"
#include "log/log_writer.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace {
namespace {

constexpr RecordType kTestRecord{1, 1};
using Payloads = std::vector<std::string>;

class Log : public testing::Test {
 protected:
  Log() {
    EXPECT_TRUE(disk.make_directory("/log").ok());
    EXPECT_TRUE(directory.allocate_spare("/log/first").ok());
    EXPECT_TRUE(directory.activate("/log/first", kFirstSegment, false).ok());
    EXPECT_TRUE(supply.adopt(kFirstSegment).ok());
    writer.resume(start, true);
    jobs.use(&executor);
    settle();
  }

  void advance() {
    writer.flush();
    supply.replenish(directory.segment_of(writer.durable()), writer.end() + 3 * kMinSegmentBytes, false);
  }
  void settle() {
    advance();
    executor.run_all();
  }
  // Returns the position of the batch.
  Position write_batch(const std::string& payload) {
    const Position position = writer.append(kTestRecord, "", payload) - kBatchHeaderBytes;
    writer.when_durable([] {});
    settle();
    return position;
  }

  void overwrite(Position position, const std::string& bytes) {
    const std::string path = directory.segment_path(directory.segment_of(position));
    disk.set_contents(path, disk.contents(path).replace(directory.offset_of(position), bytes.size(), bytes));
  }
  std::string bytes_at(Position position, size_t count) {
    return disk.contents(directory.segment_path(directory.segment_of(position)))
        .substr(directory.offset_of(position), count);
  }

  Result<LogEnd> read(const DamageHandler& on_damage = refuse_damage) {
    found.clear();
    const auto collect = [this](const Record& record) {
      found.emplace_back(record.payload);
      return Status();
    };
    return LogReader(directory, collect, on_damage).read_tail(start);
  }
  std::string damage() {
    const Result<LogEnd> end = read();
    return end.reason() == kDamaged ? end.error().text : "no damage";
  }
  void fill_into_second_segment() {
    while (directory.segment_of(writer.end()) == kFirstSegment) write_batch(std::string(9000, 'x'));
  }

  SimulatedDisk disk;
  ManualExecutor executor;
  const LogDirectory directory{disk, "/log", 0x1234'5678'9abc, kMinSegmentBytes};
  const Cursor start{directory.first_batch_of(kFirstSegment)};
  int failures = 0;
  Jobs jobs{[this](Lane) { advance(); }, [this](const Error&) { ++failures; }};
  SegmentSupply supply{directory, jobs};
  LogWriter writer{directory, supply, jobs};
  Payloads found;
};

TEST(Checksum, IsCrc32cAndCanBeContinued) {
  EXPECT_EQ(checksum("123456789"), 0xE3069283U);
  EXPECT_EQ(checksum("6789", checksum("12345")), 0xE3069283U);
}

TEST_F(Log, AllThatArrivesDuringASyncSharesTheNext) {
  std::vector<int> order;
  for (int commit = 0; commit < 10; ++commit) {
    writer.append(kTestRecord, "", "r");
    writer.when_durable([&order, commit] { order.push_back(commit); });
    writer.flush();
  }
  EXPECT_TRUE(order.empty());
  settle();
  EXPECT_EQ(order, (std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(writer.sync_count(), 2U);
}

TEST_F(Log, ARecordThatNobodyWaitsForCostsNoSync) {
  writer.append(kTestRecord, "", "staged");
  settle();
  EXPECT_EQ(writer.sync_count(), 0U);
}

TEST_F(Log, FullBatchesBehindOneThatFailsAreNotWritten) {
  const uint64_t calls = disk.io_count();
  disk.fail_after(1, SimulatedDisk::Fault::kError);
  for (int i = 0; i < 4; ++i) writer.append(kTestRecord, "", std::string(9000, 'x'));
  bool acknowledged = false;
  writer.when_durable([&] { acknowledged = true; });
  settle();
  EXPECT_FALSE(acknowledged);
  EXPECT_EQ(failures, 1);
  EXPECT_EQ(disk.io_count(), calls + 2) << "one write, and its sync";
}

TEST_F(Log, AfterAFailedSyncNothingIsAcknowledgedOrWritten) {
  disk.fail_after(1, SimulatedDisk::Fault::kError);
  bool acknowledged = false;
  writer.append(kTestRecord, "", "lost");
  writer.when_durable([&] { acknowledged = true; });
  settle();
  const uint64_t calls = disk.io_count();
  writer.append(kTestRecord, "", "later");
  writer.when_durable([&] { acknowledged = true; });
  writer.in_turn([&] { acknowledged = true; });
  settle();
  EXPECT_FALSE(acknowledged);
  EXPECT_EQ(failures, 1);
  EXPECT_EQ(disk.io_count(), calls);

  ASSERT_TRUE(read().ok());
  EXPECT_EQ(found, Payloads{}) << "the batch is only in the cache";
}

TEST_F(Log, RecordsOfEverySizeComeBackAcrossSegments) {
  Payloads written;
  for (int count = 0; count < 60; ++count) write_batch(written.emplace_back(count * 271, 'a' + count % 26));
  const Result<LogEnd> end = read();
  ASSERT_TRUE(end.ok());
  EXPECT_EQ(found, written);
  EXPECT_EQ(end->cursor.position, writer.end());
  EXPECT_EQ(end->discarded, "");
  EXPECT_FALSE(end->proven);
}

TEST_F(Log, ALastBatchWithAnySectorMissingIsDiscardedAndReturned) {
  write_batch("first");
  const Position last = write_batch(std::string(8000, 'x'));
  for (size_t offset = 0; offset < 8000; offset += SimulatedDisk::kSectorBytes) {
    const std::string sector = bytes_at(last + offset, SimulatedDisk::kSectorBytes);
    overwrite(last + offset, std::string(sector.size(), '\0'));
    const Result<LogEnd> end = read();
    ASSERT_TRUE(end.ok());
    EXPECT_EQ(found, Payloads{"first"});
    EXPECT_EQ(end->cursor.position, last);
    EXPECT_NE(end->discarded.find("xxxx"), std::string::npos);
    overwrite(last + offset, sector);
  }
}

TEST_F(Log, AMarkerTurnsTheSameFaultIntoDamage) {
  write_batch("first");
  const Position last = write_batch("second");
  writer.mark();
  settle();
  EXPECT_TRUE(read()->proven);
  overwrite(last, std::string(kBlockBytes, '\0'));
  EXPECT_TRUE(damage().starts_with("/log/segment-0000000001 at offset 8192: ")) << damage();
}

TEST_F(Log, DamageAtTheEndOfASegmentIsProvenByTheNext) {
  fill_into_second_segment();
  write_batch("later");
  overwrite(start.position + kBlockBytes, std::string(kMinSegmentBytes - 2 * kBlockBytes, '\0'));
  EXPECT_TRUE(damage().starts_with("/log/segment-0000000001 at offset 4096: ")) << damage();
}

TEST_F(Log, ASegmentThatIsGivenUpIsNotMadeAgainBeforeItsFileIsRemoved) {
  ASSERT_NE(supply.file(kFirstSegment + 1), nullptr);
  while (supply.file(kFirstSegment + 1)) ASSERT_TRUE(supply.give_up(start.position));
  ASSERT_TRUE(supply.secure(writer.end() + 2 * kMinSegmentBytes).ok());
  settle();
  EXPECT_EQ(supply.file(kFirstSegment + 1), nullptr);
  supply.removal_queued();
  settle();
  EXPECT_NE(supply.file(kFirstSegment + 1), nullptr);
}

TEST_F(Log, AnUnreadableSectorIsAnError) {
  write_batch("first");
  disk.make_unreadable(directory.segment_path(kFirstSegment), kBlockBytes);
  EXPECT_EQ(read().reason(), kDamaged);
}

TEST_F(Log, AMisdirectedBatchIsNoBatch) {
  const Position first = write_batch("first");
  const Position second = write_batch("second");
  overwrite(writer.end(), bytes_at(first, kBlockBytes));
  ASSERT_TRUE(read().ok());
  EXPECT_EQ(found, (Payloads{"first", "second"}));

  write_batch("third");
  overwrite(second, bytes_at(first, kBlockBytes));
  EXPECT_NE(damage(), "no damage");
}

TEST_F(Log, ABodyThatLooksLikeABatchProvesNothing) {
  const std::string batch = bytes_at(write_batch("first"), kBlockBytes);
  const Position last =
      write_batch(std::string(kBlockBytes - kBatchHeaderBytes - kRecordHeaderBytes, 'x') + batch);
  ASSERT_EQ(bytes_at(last + kBlockBytes, kBlockBytes), batch);
  overwrite(last, "torn");
  ASSERT_TRUE(read().ok());
  EXPECT_EQ(found, Payloads{"first"});
}

TEST_F(Log, ALostWriteBreaksTheChain) {
  const Position first = write_batch("old");
  const std::string old_batch = bytes_at(first, kBlockBytes);
  writer.resume(start, true);
  write_batch("new");
  write_batch("next");
  overwrite(first, old_batch);
  EXPECT_NE(damage().find("does not follow"), std::string::npos) << damage();
}

TEST_F(Log, AMissingShortOrForeignSegmentIsDamage) {
  fill_into_second_segment();
  const std::string path = directory.segment_path(2);
  const std::string whole = disk.contents(path);

  disk.set_contents(path, whole.substr(0, whole.size() - 1));
  EXPECT_NE(damage().find("cut short"), std::string::npos);
  disk.set_contents(path, disk.contents(directory.segment_path(3)));
  EXPECT_NE(damage().find("holds segment 3"), std::string::npos);
  disk.set_contents("/log/other", "");
  ASSERT_TRUE((LogDirectory{disk, "/log", 99, kMinSegmentBytes}).activate("/log/other", 2, false).ok());
  EXPECT_NE(damage().find("another queue manager"), std::string::npos);
  for (const SegmentNumber segment : {2, 3, 4})
    ASSERT_TRUE(disk.remove(directory.segment_path(segment)).ok());
  EXPECT_NE(damage().find("missing"), std::string::npos);
}

TEST_F(Log, ATolerantReaderLosesOnlyTheRecordThatWasHit) {
  writer.append(kTestRecord, "", "before");
  const Position hit = writer.append(kTestRecord, "", "hit");
  write_batch("after");
  write_batch("next batch");
  overwrite(hit + 4, "\xff");
  int reports = 0;
  ASSERT_TRUE(read([&](const Error&) {
                ++reports;
                return Status();
              }).ok());
  EXPECT_EQ(found, (Payloads{"before", "after", "next batch"}));
  EXPECT_EQ(reports, 1);
}

}  // namespace
}  // namespace tenace
