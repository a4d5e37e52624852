#include "log/checksum.h"
#include "log/log_reader.h"
#include "store/checkpoint.h"
#include "store/offline.h"
#include "store_fixture.h"

namespace tenace {
namespace {

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

class Damage : public StoreFixture {
 protected:
  void put_three() {
    for (const char* name : {"one", "two", "three"}) put(name, 100);
  }

  // Appends an intact batch with one record, as another release might.
  void append_batch(RecordType type, std::string_view payload, uint16_t version = kFormatVersion) {
    const Checkpoint checkpoint = load_checkpoint(disk, root)->checkpoint;
    const LogDirectory log{disk, root, checkpoint.identity, kSegment};
    const Cursor end = LogReader(
                           log, [](const Record&) { return Status(); }, refuse_damage)
                           .read_tail(checkpoint.cursor)
                           ->cursor;
    const std::string path = log.segment_path(log.segment_of(end.position));
    std::string bytes = disk.contents(path);
    char* const batch = bytes.data() + log.offset_of(end.position);
    encode_record(batch + kBatchHeaderBytes, log.identity, end.position + kBatchHeaderBytes, type, payload,
                  "");
    BatchHeader header{.version = version,
                       .identity = log.identity,
                       .position = end.position,
                       .durable = end.position,
                       .epoch = end.epoch,
                       .chain = end.chain,
                       .payload_bytes = static_cast<uint32_t>(kRecordHeaderBytes + payload.size())};
    seal_batch(header, batch);
    disk.set_contents(path, bytes);
  }

  void expect_refused_untouched(std::string_view why) {
    cut_power();
    disk.set_contents(root + "/scratch-0000000512", "would be wiped");
    const auto before = snapshot();
    const std::string refusal = open();
    EXPECT_TRUE(mentions(refusal, why)) << refusal;
    EXPECT_TRUE(snapshot() == before);
  }

  // Salvages, and opens the new store.
  StoreReport salvage() {
    cut_power();
    const auto before = snapshot("/store/");
    const SalvageRules rules{[](const StateMap&, std::string_view) { return true; },
                             [this](const StateMap&, const MessageFinding& finding, const SharedBytes&) {
                               set_aside.push_back(finding.summary);
                               return Status();
                             }};
    const Result<StoreReport> report = salvage_store(disk, root, "/new", random, rules);
    EXPECT_TRUE(snapshot("/store/") == before);
    root = "/new";
    EXPECT_EQ(open(), "");
    return *report;
  }

  std::vector<std::string> set_aside;
};

TEST_F(Damage, ATornTailIsReportedOnceAndKept) {
  put_three();
  damage("segment", body("three", 100));
  crash_and_open();
  EXPECT_EQ(slots.size(), 2U);
  EXPECT_TRUE(logger.contains("TEN1002W: /store/segment-0000000001 at offset 12288"));
  EXPECT_TRUE(mentions(disk.contents("/store/discarded-0000000001"), std::string(100, 'e')));
  crash_and_open();
  EXPECT_TRUE(logger.lines().empty());
}

TEST_F(Damage, AfterAnIdleMomentTheLastBatchCannotPassForTorn) {
  put_three();
  tick();
  damage("segment", body("three", 100));
  expect_refused_untouched("/store/segment-0000000001 at offset 12288");

  EXPECT_EQ(salvage().damage_count, 2U);
  EXPECT_EQ(slots.size(), 2U);
}

TEST_F(Damage, ABodyBeforeTheCheckpointCostsOnlyItsMessage) {
  put_three();
  close();
  damage("segment", body("two", 100));
  crash_and_open();
  EXPECT_EQ(read("two"), "/store/segment-0000000001 at offset 8264: message 2 is damaged");
  EXPECT_EQ(read("three"), body("three", 100));

  const StoreReport report = salvage();
  ASSERT_EQ(report.lost.size(), 1U);
  EXPECT_EQ(report.lost[0].summary, "two");
  EXPECT_FALSE(report.history_has_gaps);
  EXPECT_EQ(slots.size(), 2U);
  EXPECT_EQ(store->number(slots["three"]), 3U);
}

TEST_F(Damage, ABodyInThePageCacheIsReadAtOnceAndStillChecked) {
  put_three();
  close();
  damage("segment", body("three", 100));
  crash_and_open();
  disk.set_cache_warm(true);
  EXPECT_EQ(read("one"), body("one", 100));
  std::string payload;
  store->read(slots["two"], [&](const Result<SharedBytes>& result) { payload = result->view(); });
  EXPECT_EQ(payload, body("two", 100));
  EXPECT_TRUE(mentions(read("three"), "message 3 is damaged"));
}

TEST_F(Damage, RelocationLeavesADamagedMessageWhereItIs) {
  put_three();
  close();
  damage("segment", body("two", 100));
  crash_and_open();
  for (int count = 0; count < 12; ++count) {
    put(std::to_string(count), 10);
    put("filler", kSegment);
    get("filler");
  }
  tick(3);
  EXPECT_GT(store->stats().relocated_bytes, 0U);
  crash_and_open();
  EXPECT_TRUE(mentions(read("two"), "damaged"));
  EXPECT_EQ(read("one"), body("one", 100));
}

TEST_F(Damage, EitherCheckpointStandsInForTheOtherAndIsRepaired) {
  put_three();
  close();
  for (const char* name : kCheckpointNames) {
    damage(name, "TENACE");
    crash_and_open();
    EXPECT_TRUE(logger.contains(name));
    EXPECT_EQ(slots.size(), 3U);
  }
  for (const char* name : kCheckpointNames) damage(name, "TENACE");
  expect_refused_untouched("neither copy");

  EXPECT_FALSE(salvage().history_has_gaps) << "the whole log is still there";
  EXPECT_EQ(slots.size(), 3U);
}

TEST_F(Damage, ALostIndexIsRebuiltFromItsSegment) {
  put("long", 3 * kSegment);
  close();
  ASSERT_TRUE(disk.remove("/store/index-0000000002").ok());
  ASSERT_EQ(open(), "");
  EXPECT_TRUE(logger.contains("TEN1003W: cannot open /store/index-0000000002"));
  EXPECT_EQ(read("long"), body("long", 3 * kSegment));
  put("more", 1);
  close();
  crash_and_open();
  EXPECT_TRUE(logger.lines().empty());
}

TEST_F(Damage, AMissingSegmentRefusesTheStartAndSalvageNamesItsMessages) {
  put("long", 2 * kSegment);
  put("later", 1);
  close();
  ASSERT_TRUE(disk.remove("/store/segment-0000000002").ok());
  ASSERT_TRUE(disk.sync_directory(root).ok());
  expect_refused_untouched("segment-0000000002 at offset 0: the segment is missing");

  EXPECT_EQ(salvage().lost.at(0).summary, "long");
  EXPECT_EQ(read("later"), body("later", 1));
}

TEST_F(Damage, ASegmentThatTheCheckpointOmitsIsLeftAlone) {
  const std::string first = disk.contents("/store/segment-0000000001");
  put("long", 2 * kSegment);
  get("long");
  tick(2);
  put("more", 1);
  close();
  disk.set_contents("/store/segment-0000000001", first);
  crash_and_open();
  tick(5);
  EXPECT_TRUE(logger.contains("TEN1004"));
  EXPECT_EQ(disk.contents("/store/segment-0000000001"), first);
}

TEST_F(Damage, SalvageSetsAsideAMessageWhoseCommitIsLost) {
  put("one", 100);
  slots["doubtful"] = *store->add(Persistence::kPersistent, "doubtful", SharedBytes("x"));
  commit({.adds = {slots["doubtful"]}, .changes = {{StateKind::kObject, "in the commit", ""}}});
  put("three", 100);
  damage("segment", "in the commit");

  EXPECT_TRUE(salvage().history_has_gaps);
  EXPECT_EQ(set_aside, std::vector<std::string>{"doubtful"});
  EXPECT_EQ(slots.size(), 2U);
}

TEST_F(Damage, ANewerFileFormatIsRefusedUntouched) {
  std::string bytes = disk.contents("/store/checkpoint-b");
  bytes[8] = kFormatVersion + 1;
  const uint32_t sum = checksum(std::string_view(bytes).substr(0, kSealHeaderBytes - 4));
  disk.set_contents("/store/checkpoint-b", bytes.replace(kSealHeaderBytes - 4, 4, bytes_of(sum)));
  expect_refused_untouched("store format 3, which a newer release");
  EXPECT_EQ(verify_store(disk, root).reason(), kNewerFormat);
}

TEST_F(Damage, ANewerBatchIsRefusedUntouched) {
  append_batch(kCommitRecord, "", kFormatVersion + 1);
  expect_refused_untouched("newer release");
}

TEST_F(Damage, AnUnknownRecordIsRefusedUntouched) {
  append_batch({77, 1}, "");
  expect_refused_untouched("type 77, version 1, which a newer release");
}

TEST_F(Damage, AnUnknownKindOfStateIsRefusedUntouched) {
  commit({.changes = {{static_cast<StateKind>(77), "key", "value"}}});
  expect_refused_untouched("state of kind 77");
}

using Backup = StoreFixture;

TEST_F(Backup, IsOfOneMomentWhileTheStoreGoesOnAndReclaimsNothing) {
  for (int count = 0; count < 6; ++count) put(std::to_string(count), kSegment / 2);
  commit({.backouts = {slots["5"]}, .changes = {{StateKind::kObject, "k", "v"}}});
  auto pin = try_pin_store(disk, root);
  const auto work_meanwhile = [&](uint64_t, uint64_t) {
    while (!slots.empty()) get(slots.begin()->first);
    put("later", 2 * kSegment);
    tick(2);
  };
  ASSERT_TRUE(copy_store(disk, root, "/copy", random, KeptMessages::kLeave, work_meanwhile).ok());
  pin->reset();
  tick(2);
  EXPECT_TRUE(paths_with("/store/segment-0000000001").empty());

  root = "/copy";
  crash_and_open();
  ASSERT_EQ(slots.size(), 6U);
  for (const auto& [name, slot] : slots) EXPECT_EQ(read(name), body(name, kSegment / 2));
  EXPECT_EQ(backout_counts["5"], 1U);
  EXPECT_EQ(states["k"], "v");
}

TEST_F(Backup, OfADamagedStoreFails) {
  put("one", 100);
  close();
  damage("segment", body("one", 100));
  EXPECT_EQ(copy_store(disk, root, "/copy", random, KeptMessages::kLeave).reason(), kDamaged);
}

}  // namespace
}  // namespace tenace
