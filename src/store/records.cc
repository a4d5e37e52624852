#include "store/records.h"

namespace tenace {

void encode_numbers(ByteWriter& out, const std::vector<MessageNumber>& numbers) {
  out.u32(static_cast<uint32_t>(numbers.size()));
  for (const MessageNumber number : numbers) out.u64(number);
}

std::vector<MessageNumber> decode_numbers(ByteReader& in) {
  std::vector<MessageNumber> numbers;
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) numbers.push_back(in.u64());
  return numbers;
}

void encode_piece_head(ByteWriter& out, const PieceHead& head) {
  TENACE_CHECK(head.summary.size() <= kMaxSummaryBytes);
  out.u64(head.number);
  out.u32(head.ordinal);
  out.u32(head.index);
  out.u32(head.count);
  out.u8(static_cast<uint8_t>(head.summary.size()));
  out.bytes(head.summary);
}

std::optional<PieceHead> decode_piece_head(ByteReader& in) {
  const PieceHead head{in.u64(), in.u32(), in.u32(), in.u32(), in.bytes(in.u8())};
  if (!in.ok() || head.index >= head.count || head.count > kMaxPieces) return std::nullopt;
  return head;
}

void apply_change(StateMap& state, StateChange change) {
  StateKey key(change.kind, std::move(change.key));
  if (change.value) {
    state.insert_or_assign(std::move(key), std::move(*change.value));
  } else {
    state.erase(key);
  }
}

Result<StateKind> decode_state_kind(uint8_t code, const std::string& where) {
  const auto kind = static_cast<StateKind>(code);
  switch (kind) {
    case StateKind::kObject:
    case StateKind::kChannel:
    case StateKind::kInDoubt:
    case StateKind::kDroppedQueue:
    case StateKind::kBranch:
    case StateKind::kHistory:
    case StateKind::kCluster:
      return kind;
  }
  return newer_format(where, "state of kind " + std::to_string(code));
}

void encode_state(ByteWriter& out, const StateMap& state) {
  out.u32(static_cast<uint32_t>(state.size()));
  for (const auto& [key, value] : state) {
    out.u8(static_cast<uint8_t>(key.first));
    out.counted(key.second);
    out.counted(value);
  }
}

Result<StateMap> decode_state(ByteReader& in, const std::string& where) {
  StateMap state;
  for (uint32_t left = in.u32(); left > 0; --left) {
    const uint8_t code = in.u8();
    if (!in.ok()) break;
    TENACE_ASSIGN(const StateKind kind, decode_state_kind(code, where));
    apply_change(state, {kind, std::string(in.counted()), std::string(in.counted())});
  }
  return state;
}

void encode_transaction(ByteWriter& out, const LoggedTransaction& transaction) {
  encode_numbers(out, transaction.adds);
  encode_numbers(out, transaction.removes);
  out.u32(static_cast<uint32_t>(transaction.backouts.size()));
  for (const auto& [number, rise] : transaction.backouts) {
    out.u64(number);
    out.u32(rise);
  }
  out.u32(static_cast<uint32_t>(transaction.changes.size()));
  for (const StateChange& change : transaction.changes) {
    out.u8(static_cast<uint8_t>(change.kind));
    out.counted(change.key);
    out.u8(change.value ? 1 : 0);
    if (change.value) out.counted(*change.value);
  }
}

Result<LoggedTransaction> decode_transaction(std::string_view bytes, const std::string& where) {
  ByteReader in(bytes);
  LoggedTransaction transaction;
  transaction.adds = decode_numbers(in);
  transaction.removes = decode_numbers(in);
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) {
    const MessageNumber number = in.u64();
    transaction.backouts.emplace_back(number, in.u32());
  }
  for (uint32_t left = in.u32(); left > 0; --left) {
    const uint8_t code = in.u8();
    if (!in.ok()) break;
    TENACE_ASSIGN(const StateKind kind, decode_state_kind(code, where));
    StateChange change{kind, std::string(in.counted())};
    if (in.u8() != 0) change.value = in.counted();
    transaction.changes.push_back(std::move(change));
  }
  if (!in.ok() || in.remaining() > 0) return Error{kDamaged, where + ": a transaction is malformed"};
  return transaction;
}

}  // namespace tenace
