#include "channel/records.h"

#include "base/byte_io.h"

namespace tenace::mca {
namespace {

constexpr uint8_t kChannelRecordVersion = 1;

// No channel name holds a blank.
std::string sync_key(const std::string& channel, const std::string& partner) {
  return channel + " " + partner;
}

void write_mark(ByteWriter& out, const BatchMark& mark) {
  out.u64(mark.luwid);
  out.u32(mark.sequence);
}

BatchMark read_mark(ByteReader& in) { return {in.u64(), in.u32()}; }

// The store has checked these bytes, and refuses the log of a later release.
SyncRecord decode_sync_record(const std::string& key, const std::string& value) {
  const size_t blank = key.find(' ');
  SyncRecord record{key.substr(0, blank), key.substr(blank + 1)};
  ByteReader in(value);
  TENACE_CHECK(in.u8() == kChannelRecordVersion);
  record.partner_id = in.counted();
  record.address = in.counted();
  record.last = read_mark(in);
  if (in.u8() != 0) record.in_doubt = read_mark(in);
  record.reset_to = in.u32();
  record.was_reset = in.u8() != 0;
  TENACE_CHECK(in.ok());
  return record;
}

void ignore_outcome(const Outcome&) {}

}  // namespace

std::optional<SyncRecord> find_sync_record(const Engine& engine, const std::string& channel,
                                           const std::string& partner) {
  const auto found = engine.channel_state().find(sync_key(channel, partner));
  if (found == engine.channel_state().end()) return std::nullopt;
  return decode_sync_record(found->first, found->second);
}

std::vector<SyncRecord> sync_records(const Engine& engine, const std::string& channel) {
  std::vector<SyncRecord> records;
  const std::string prefix = sync_key(channel, "");
  const auto& state = engine.channel_state();
  for (auto it = state.lower_bound(prefix); it != state.end() && it->first.starts_with(prefix); ++it) {
    records.push_back(decode_sync_record(it->first, it->second));
  }
  return records;
}

std::optional<SyncRecord> find_in_doubt(const Engine& engine, const std::string& channel) {
  for (const SyncRecord& record : sync_records(engine, channel)) {
    if (record.in_doubt) return record;
  }
  return std::nullopt;
}

SyncRecord claim_sync_record(Engine& engine, const std::string& channel, const std::string& partner) {
  if (const auto known = find_sync_record(engine, channel, partner)) return *known;
  SyncRecord record{channel, partner};
  const auto waiting = find_sync_record(engine, channel, "");
  if (waiting) record.reset_to = waiting->reset_to;
  engine.save_channel_state(change_to(record), ignore_outcome);
  if (waiting) engine.save_channel_state({sync_key(channel, ""), std::nullopt}, ignore_outcome);
  return record;
}

ChannelChange change_to(const SyncRecord& record) {
  std::string value;
  ByteWriter out(value);
  out.u8(kChannelRecordVersion);
  out.counted(record.partner_id);
  out.counted(record.address);
  write_mark(out, record.last);
  out.u8(record.in_doubt ? 1 : 0);
  if (record.in_doubt) write_mark(out, *record.in_doubt);
  out.u32(record.reset_to);
  out.u8(record.was_reset ? 1 : 0);
  return {sync_key(record.channel, record.partner), std::move(value)};
}

void settle_doubt(Engine& engine, SyncRecord record, bool commit, Done done) {
  TENACE_CHECK(record.in_doubt.has_value());
  if (commit) record.last = *record.in_doubt;
  record.in_doubt.reset();
  // A restart leaves nothing of a batch that held only non-persistent messages.
  if (engine.in_doubt(record.channel)) {
    engine.resolve(record.channel, commit, change_to(record), std::move(done));
  } else {
    engine.save_channel_state(change_to(record), std::move(done));
  }
}

ControlRecord control_record(const Engine& engine, const std::string& channel) {
  const auto found = engine.channel_state().find(channel);
  if (found == engine.channel_state().end()) return {};
  ByteReader in(found->second);
  TENACE_CHECK(in.u8() == kChannelRecordVersion);
  return {static_cast<ChannelMode>(in.u8()), in.u8() != 0};
}

void save_control_record(Engine& engine, const std::string& channel, const ControlRecord& record) {
  if (record == control_record(engine, channel)) return;
  ChannelChange change{channel};
  if (record != ControlRecord()) {
    ByteWriter out(change.value.emplace());
    out.u8(kChannelRecordVersion);
    out.u8(static_cast<uint8_t>(record.mode));
    out.u8(record.restore_trigger ? 1 : 0);
  }
  engine.save_channel_state(std::move(change), ignore_outcome);
}

void erase_records(Engine& engine, const std::string& channel) {
  for (const SyncRecord& record : sync_records(engine, channel)) {
    engine.save_channel_state({sync_key(channel, record.partner), std::nullopt}, ignore_outcome);
  }
  save_control_record(engine, channel, {});
}

}  // namespace tenace::mca
