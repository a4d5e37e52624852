// The readers of segments, checkpoints, indexes and kept messages. An input is a list of edits to a small
// store, a lone one or a member's. Its first byte says which, and whether to mend the checksums afterwards,
// so that the edits reach the decoders.
#include <algorithm>

#include "base/byte_io.h"
#include "fuzz/targets.h"
#include "log/log_directory.h"
#include "store/member_store.h"
#include "support/fakes.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace::fuzz {
namespace {

constexpr char kStoreFolder[] = "/store";
constexpr char kFiller = 'x';
constexpr size_t kMaxEdits = 16;

class OpenedStore final : private RecoveryVisitor {
 public:
  explicit OpenedStore(SimulatedDisk& disk)
      : store(open_store(disk, kStoreFolder, executor_, logger_, {.on_fatal = [](const Error&) {}})),
        recovery(store->recover(*this)) {}

  void settle() {
    for (store->flush(); !executor_.idle(); store->flush()) executor_.run_all();
  }

  Slot add(Persistence persistence, size_t size) {
    const Result<Slot> slot = store->add(persistence, "summary", SharedBytes(std::string(size, kFiller)));
    return slot.ok() ? *slot : kNoSlot;
  }

  void commit(Transaction transaction) {
    store->commit(std::move(transaction), [] {});
    settle();
  }

  std::vector<Slot> recovered;

 private:
  Status state(StateKind, std::string_view, std::string_view) override { return {}; }
  Status message(const RecoveredMessage& message) override {
    recovered.push_back(message.slot);
    return {};
  }

  ManualExecutor executor_;
  RecordingLogger logger_;

 public:
  const std::unique_ptr<DiskStore> store;
  const Status recovery;
};

void write_every_kind_of_record(OpenedStore& opened) {
  const Slot small = opened.add(Persistence::kPersistent, 40);
  const Slot pieced = opened.add(Persistence::kPersistent, 40'000);
  const Slot removed = opened.add(Persistence::kPersistent, 10);
  opened.add(Persistence::kPersistent, 10);  // Never committed.
  opened.commit({.adds = {small, pieced, removed}, .changes = {{StateKind::kObject, "key", "value"}}});
  opened.commit({.removes = {removed},
                 .backouts = {small},
                 .changes = {{StateKind::kChannel, "long", std::string(20'000, kFiller)},
                             {StateKind::kChannel, "long", std::nullopt}}});
}

Status admit_any(const std::optional<History>&) { return {}; }

// One entry is applied, one is superseded, and one stays pending.
void append_entries(MemberStore& store) {
  Membership membership = store.membership();
  const uint64_t term = membership.term += 2;
  membership.members = {"a", "b", "c"};
  store.save(std::move(membership));
  const uint64_t index = store.history().last().index + 1;
  MessageNumber number = store.history().last_limit();
  const MessageNumber limit = number + 10;
  for (const EntryId id : {EntryId{term - 1, index}, {term - 1, index + 1}, {term, index + 1}}) {
    for (const MessageNumber staged : {number, number + 1})
      store.add_piece({staged, 0, 0, 1, "summary"}, "body");
    const LogEntry entry{id, EntryKind::kBegin, limit, {{number, 0}, {number + 1, 0}}, {.adds = {number}}};
    store.append(entry, encode_entry(entry));
    store.apply_through(index);
    number += 2;
  }
}

void turn_into_member(SimulatedDisk& disk) {
  RecordingLogger logger;
  {
    MemberStore lone(disk, kStoreFolder, nullptr, logger, {});
    TENACE_CHECK(lone.open(admit_any).ok() && lone.convert(1).ok());
  }
  ManualExecutor executor;
  MemberStore store(disk, kStoreFolder, &executor, logger, {});
  TENACE_CHECK(store.open(admit_any).ok());
  // The first entries end up in a checkpoint, and the others after it.
  for (const bool checkpoint : {true, false}) {
    append_entries(store);
    store.when_synced([] {});
    for (store.disk().flush(); !executor.idle(); store.disk().flush()) executor.run_all();
    if (checkpoint) TENACE_CHECK(store.disk().close({}).ok());
  }
}

// It ends as a lone store, if it can be read.
Status leave_group(SimulatedDisk& disk) {
  RecordingLogger logger;
  MemberStore store(disk, kStoreFolder, nullptr, logger, {});
  TENACE_TRY(store.open(admit_any));
  return store.convert(std::nullopt);
}

// One store ends with a clean stop, and the others then have a tail to replay.
enum Sample : uint8_t { kStopped, kWithTail, kOfMember, kSampleCount };

std::unique_ptr<SimulatedDisk> make_sample_store(Sample sample) {
  SimulatedDisk disk;
  SeededRandom random(1);
  TENACE_CHECK(create_store(disk, kStoreFolder, random, kMinSegmentBytes).ok());
  {
    OpenedStore opened(disk);
    write_every_kind_of_record(opened);
    TENACE_CHECK(opened.store->close({{opened.add(Persistence::kNotPersistent, 30), "kept", 1}}).ok());
  }
  if (sample == kOfMember) turn_into_member(disk);
  if (sample == kWithTail) {
    OpenedStore opened(disk);
    write_every_kind_of_record(opened);
  }
  return disk.clone();
}

struct SampleStore {
  explicit SampleStore(Sample sample) : disk(make_sample_store(sample)) {
    constexpr size_t kNearby = 12;
    for (const std::string& path : disk->paths()) {
      const std::string bytes = disk->contents(path);
      size_t until = 0;
      for (size_t offset = 0; offset < bytes.size(); ++offset) {
        if (bytes[offset] != 0 && bytes[offset] != kFiller) until = offset + kNearby;
        if (offset < until) places.emplace_back(path, offset);
      }
    }
  }

  std::unique_ptr<SimulatedDisk> disk;
  std::vector<std::pair<std::string, size_t>> places;  // The bytes that are neither padding nor a body.
};

void mend_records(std::string& bytes, size_t offset, size_t end, uint64_t identity, Position base) {
  while (offset + kRecordHeaderBytes <= end) {
    const uint64_t size = claimed_record_bytes(std::string_view(bytes).substr(offset));
    if (size > end - offset) return;
    const RecordType type{static_cast<uint8_t>(bytes[offset + 8]), static_cast<uint8_t>(bytes[offset + 9])};
    const std::string payload = bytes.substr(offset + kRecordHeaderBytes, size - kRecordHeaderBytes);
    encode_record(&bytes[offset], identity, base + offset, type, payload, "");
    offset += size;
  }
}

// `original` supplies the layout, and `chain` runs from one segment into the next.
void mend_checksums(std::string& bytes, std::string_view original, std::optional<uint32_t>& chain) {
  ByteReader in(original);
  in.skip(10);
  const auto kind = static_cast<FileKind>(in.u16());
  const uint64_t identity = in.u64(), body_bytes = in.u64();
  if (identity == 0 || bytes.size() != original.size()) return;
  const std::string sealed =
      seal(kind, identity, std::string_view(bytes).substr(kSealHeaderBytes, body_bytes));
  bytes.replace(0, sealed.size(), sealed);
  if (kind == FileKind::kKept) mend_records(bytes, sealed.size(), bytes.size(), identity, 0);
  if (kind != FileKind::kSegment) return;

  const Position base = decode_segment_header(original.substr(kSealHeaderBytes)).number * kMinSegmentBytes;
  for (size_t offset = kBlockBytes; offset < bytes.size(); offset += kBlockBytes) {
    std::optional<BatchHeader> header = decode_batch_header(original.substr(offset), identity, base + offset);
    if (!header) continue;
    const size_t payload = offset + kBatchHeaderBytes;
    mend_records(bytes, payload, payload + header->payload_bytes, identity, base);
    const uint32_t checksum_before = header->header_checksum;
    header->chain = chain.value_or(header->chain);
    seal_batch(*header, &bytes[offset]);
    if (header->header_checksum != checksum_before) chain = header->header_checksum;
  }
}

void apply_edits(SimulatedDisk& disk, const SampleStore& sample, ByteReader& in) {
  for (size_t edits = 0; edits < kMaxEdits && in.remaining() > 0; ++edits) {
    const auto& [path, offset] = sample.places[in.u16() % sample.places.size()];
    const size_t length = in.u8() % 9;
    std::string bytes = disk.contents(path);
    if (length == 0) bytes.resize(std::min(offset, bytes.size()));
    for (size_t i = offset; i < std::min(offset + length, bytes.size()); ++i)
      bytes[i] = static_cast<char>(in.u8());
    disk.set_contents(path, std::move(bytes));
  }
}

}  // namespace

void fuzz_store(std::string_view input) {
  static const SampleStore samples[] = {SampleStore(kStopped), SampleStore(kWithTail),
                                        SampleStore(kOfMember)};
  ByteReader in(input);
  const uint8_t mode = in.u8();
  const int which = mode / 2 % kSampleCount;
  const SampleStore& sample = samples[which];
  const std::unique_ptr<SimulatedDisk> disk = sample.disk->clone();
  apply_edits(*disk, sample, in);
  std::optional<uint32_t> chain;
  for (const std::string& path : mode % 2 != 0 ? disk->paths() : std::vector<std::string>()) {
    std::string bytes = disk->contents(path);
    mend_checksums(bytes, sample.disk->contents(path), chain);
    disk->set_contents(path, std::move(bytes));
  }

  if (which == kOfMember && !leave_group(*disk).ok()) return TENACE_CHECK(input.size() > 1);
  OpenedStore opened(*disk);
  TENACE_CHECK(opened.recovery.ok() || input.size() > 1);
  if (!opened.recovery.ok()) return;
  for (const Slot slot : opened.recovered) opened.store->read(slot, [](const Result<SharedBytes>&) {});
  opened.settle();
  if (const Slot slot = opened.add(Persistence::kPersistent, 10); slot != kNoSlot)
    opened.commit({.adds = {slot}});
  if (!opened.store->busy()) (void)opened.store->close({});
}

std::vector<std::string> store_seeds() {
  std::vector<std::string> seeds;
  for (char mode = 0; mode < 2 * kSampleCount; ++mode) {
    seeds.emplace_back(1, mode);
    seeds.push_back(mode + std::string("\x30\x01\x01\x07"));
  }
  return seeds;
}

}  // namespace tenace::fuzz
