#include "store/journal.h"

namespace tenace {
namespace {

// To add each message that is held, back it out once and remove it.
constexpr uint64_t kCommitBytesPerMessage = 28;

}  // namespace

Position Journal::horizon(uint64_t segments, uint64_t bytes) const {
  bytes += table.held_pieces() * kCommitBytesPerMessage;
  // The quarter is for headers and for the unused ends of batches.
  return log.end() + bytes + bytes / 4 + segments * directory.segment_bytes;
}

PlacedPiece Journal::append_piece(PieceHead head, std::string_view bytes) {
  const size_t payload_bytes = head.encoded_bytes() + bytes.size();
  head.ordinal = static_cast<uint32_t>(table.segment_at(log.place(payload_bytes)).slots.size());
  encoded_.clear();
  ByteWriter out(encoded_);
  encode_piece_head(out, head);
  const Position position = log.append(kPieceRecord, encoded_, bytes);
  return {head, {position, static_cast<uint32_t>(kRecordHeaderBytes + payload_bytes)}};
}

Slot Journal::stage_piece(const PieceHead& head, std::string_view bytes) {
  return table.add_piece(append_piece(head, bytes), Stage::kStaged);
}

Slot Journal::stage(MessageNumber number, std::string_view summary, std::string_view payload) {
  const size_t limit = piece_limit();
  if (payload.size() <= limit) return stage_piece({.number = number, .summary = summary}, payload);
  PieceHead head{.number = number, .count = static_cast<uint32_t>((payload.size() + limit - 1) / limit)};
  TENACE_CHECK(head.count <= kMaxPieces);
  std::vector<Slot> pieces;
  for (; head.index < head.count; ++head.index) {
    head.summary = head.index == 0 ? summary : "";
    pieces.push_back(stage_piece(head, payload.substr(head.index * limit, limit)));
  }
  const Slot first = pieces.front();
  table.join(std::move(pieces));
  return first;
}

void Journal::move(Slot piece_slot, const PieceHead& head, std::string_view bytes) {
  const PlacedPiece copy = append_piece(head, bytes);
  table.move_piece(piece_slot, copy);
  counters.relocated_bytes += copy.extent.size;
}

void Journal::commit(Transaction transaction, uint32_t backout_rise) {
  LoggedTransaction logged{.changes = std::move(transaction.changes)};
  for (const Slot slot : transaction.adds) {
    logged.adds.push_back(table[slot].number);
    table.make_live(slot);
  }
  for (const Slot slot : transaction.backouts) {
    logged.backouts.emplace_back(MessageNumber{table[slot].number}, backout_rise);
    back_out(slot, backout_rise);
  }
  for (const Slot slot : transaction.removes) {
    logged.removes.push_back(table[slot].number);
    remove(slot);
  }

  encoded_.clear();
  ByteWriter out(encoded_);
  encode_transaction(out, logged);
  log_encoded(kCommitRecord);

  for (StateChange& change : logged.changes) apply_change(state, std::move(change));
  ++counters.commits;
}

void Journal::back_out(Slot slot, uint32_t rise) {
  TENACE_CHECK(table[slot].stage == Stage::kLive);
  backouts[table[slot].number] += rise;
}

void Journal::remove(Slot slot) {
  if (!backouts.empty()) backouts.erase(table[slot].number);
  table.remove(slot);
}

void Journal::log_entry(std::string_view encoded) {
  encoded_.clear();
  ByteWriter out(encoded_);
  out.u64(history->applied().index);
  out.bytes(encoded);
  log_encoded(kEntryRecord);
}

void Journal::save(Membership membership) {
  encoded_.clear();
  ByteWriter out(encoded_);
  encode_membership(out, membership);
  history->set_membership(std::move(membership));
  log.append(kMembershipRecord, encoded_, "");
}

void Journal::log_encoded(RecordType last_part) {
  for (uint64_t offset = 0; offset < encoded_.size(); offset += piece_limit()) {
    const bool last = offset + piece_limit() >= encoded_.size();
    log.append(last ? last_part : kTransactionPartRecord, bytes_of(offset),
               std::string_view(encoded_).substr(offset, piece_limit()));
  }
  if (encoded_.size() > piece_limit()) std::string().swap(encoded_);
}

}  // namespace tenace
