#include "store/history.h"

namespace tenace {

void encode_piece_names(ByteWriter& out, const std::vector<PieceName>& names) {
  out.u32(static_cast<uint32_t>(names.size()));
  for (const PieceName& name : names) {
    out.u64(name.number);
    out.u32(name.index);
  }
}

std::vector<PieceName> decode_piece_names(ByteReader& in) {
  std::vector<PieceName> names;
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) names.push_back({in.u64(), in.u32()});
  return names;
}

std::string encode_entry(const LogEntry& entry) {
  std::string bytes;
  ByteWriter out(bytes);
  out.u64(entry.id.term);
  out.u64(entry.id.index);
  out.u8(static_cast<uint8_t>(entry.kind));
  out.u64(entry.number_limit);
  encode_piece_names(out, entry.pieces);
  encode_numbers(out, entry.aborts);
  encode_transaction(out, entry.transaction);
  return bytes;
}

Result<LogEntry> decode_entry(std::string_view bytes, const std::string& where) {
  ByteReader in(bytes);
  LogEntry entry{{in.u64(), in.u64()}, static_cast<EntryKind>(in.u8()), in.u64()};
  if (entry.kind > EntryKind::kRebase) return newer_format(where, "an unknown kind of entry");
  entry.pieces = decode_piece_names(in);
  entry.aborts = decode_numbers(in);
  if (!in.ok() || entry.kind < EntryKind::kPlain || entry.id.term == 0 ||
      entry.number_limit > kMaxMessageNumber) {
    return Error{kDamaged, where + ": an entry is malformed"};
  }
  TENACE_ASSIGN(entry.transaction, decode_transaction(in.rest(), where));
  return entry;
}

void encode_membership(ByteWriter& out, const Membership& membership) {
  out.u64(membership.group_id);
  out.u8(static_cast<uint8_t>(membership.standing));
  out.u64(membership.term);
  out.u8(membership.voted_for);
  out.counted(membership.name);
  out.u8(static_cast<uint8_t>(membership.members.size()));
  for (const std::string& member : membership.members) out.counted(member);
}

std::optional<Membership> decode_membership(ByteReader& in) {
  Membership membership{in.u64(), static_cast<Standing>(in.u8()), in.u64(), in.u8(),
                        std::string(in.counted())};
  for (uint8_t left = in.u8(); left > 0; --left) membership.members.emplace_back(in.counted());
  if (!in.ok() || membership.standing < Standing::kBlank || membership.standing > Standing::kWhole) {
    return std::nullopt;
  }
  return membership;
}

History History::founded(uint64_t group_id, MessageNumber next_number) {
  History history;
  history.set_membership({group_id, Standing::kWhole, kFoundingEntry.term});
  history.number_limit_ = next_number;
  return history;
}

void History::set_membership(Membership membership) {
  membership_ = std::move(membership);
  if (membership_.has_copy() && last().index == 0) applied_ = kFoundingEntry;
}

bool History::can_append(const LogEntry& entry) const {
  return entry.id.index > applied_.index && entry.id.term >= applied_.term &&
         (entry.kind == EntryKind::kRebase || entry.id.index <= last().index + 1);
}

std::vector<LogEntry> History::append(LogEntry entry) {
  TENACE_CHECK(can_append(entry));
  std::vector<LogEntry> superseded;
  while (!pending_.empty() && (entry.kind == EntryKind::kRebase || last().index >= entry.id.index)) {
    superseded.push_back(std::move(pending_.back()));
    pending_.pop_back();
  }
  pending_.push_back(std::move(entry));
  return superseded;
}

LogEntry History::take_next() {
  TENACE_CHECK(!pending_.empty());
  LogEntry entry = std::move(pending_.front());
  pending_.pop_front();
  applied_ = entry.id;
  number_limit_ = entry.number_limit;
  if (entry.kind != EntryKind::kPlain) staged_.clear();
  for (const PieceName& piece : entry.pieces) {
    if (piece.index == 0) staged_.insert(staged_.end(), piece.number);
  }
  for (const MessageNumber number : entry.transaction.adds) staged_.erase(number);
  for (const MessageNumber number : entry.aborts) staged_.erase(number);
  return entry;
}

void History::encode(ByteWriter& out) const {
  encode_membership(out, membership_);
  out.u64(applied_.term);
  out.u64(applied_.index);
  out.u64(number_limit_);
  encode_numbers(out, {staged_.begin(), staged_.end()});
  out.u32(static_cast<uint32_t>(pending_.size()));
  for (const LogEntry& entry : pending_) out.counted(encode_entry(entry));
}

Result<History> History::decode(ByteReader& in, const std::string& where) {
  const Error malformed{kDamaged, where + ": the member's history is malformed"};
  History history;
  std::optional<Membership> membership = decode_membership(in);
  if (!membership) return malformed;
  history.membership_ = std::move(*membership);
  history.applied_ = {in.u64(), in.u64()};
  history.number_limit_ = in.u64();
  for (const MessageNumber number : decode_numbers(in)) history.staged_.insert(number);
  for (uint32_t left = in.u32(); left > 0; --left) {
    TENACE_ASSIGN(LogEntry entry, decode_entry(in.counted(), where));
    if (entry.id.index != history.last().index + 1 || entry.kind == EntryKind::kRebase) return malformed;
    history.pending_.push_back(std::move(entry));
  }
  return history;
}

}  // namespace tenace
