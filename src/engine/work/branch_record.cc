#include "engine/work/branch_record.h"

#include "base/byte_io.h"

namespace tenace::core {

StateChange erasing(const xa::Xid& xid) {
  StateChange change{StateKind::kBranch};
  ByteWriter out(change.key);
  out.i32(xid.format);
  out.counted(xid.transaction);
  out.counted(xid.branch);
  return change;
}

StateChange storing(const BranchRecord& record) {
  const BranchStatus& status = record.status;
  TENACE_CHECK(status.state != BranchState::kActive);
  StateChange change = erasing(status.xid);
  ByteWriter out(change.value.emplace());
  out.u8(static_cast<uint8_t>(status.state));
  for (const std::string* text : {&status.number, &status.user, &status.application}) out.counted(*text);
  for (const int64_t time : {status.started_wall_ms, status.prepared_wall_ms}) out.u64(time);
  for (const auto* numbers : {&record.puts, &record.gets}) {
    out.u32(static_cast<uint32_t>(numbers->size()));
    for (const MessageNumber number : *numbers) out.u64(number);
  }
  return change;
}

std::optional<BranchRecord> decode_branch_record(std::string_view key, std::string_view value) {
  BranchRecord record;
  BranchStatus& status = record.status;
  ByteReader name(key);
  status.xid.format = name.i32();
  status.xid.transaction = name.counted();
  status.xid.branch = name.counted();

  ByteReader in(value);
  status.state = static_cast<BranchState>(in.u8());
  for (std::string* text : {&status.number, &status.user, &status.application}) *text = in.counted();
  for (int64_t* time : {&status.started_wall_ms, &status.prepared_wall_ms})
    *time = static_cast<int64_t>(in.u64());
  for (auto* numbers : {&record.puts, &record.gets}) {
    for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) numbers->push_back(in.u64());
  }
  if (!name.ok() || !in.ok() || in.remaining() > 0 || !status.xid.valid() ||
      status.state < BranchState::kPrepared || status.state > BranchState::kBackedOutByHand) {
    return std::nullopt;
  }
  return record;
}

}  // namespace tenace::core
