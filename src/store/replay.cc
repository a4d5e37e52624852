#include "store/replay.h"

#include <bit>

#include <fmt/core.h>

#include "store/segment_index.h"

namespace tenace {

Result<LogEnd> Replay::read_tail() {
  for (Checkpoint::Segment& segment : checkpoint_.segments) segments_[segment.number] = std::move(segment);
  LogReader reader(directory_, [this](const Record& record) { return take(record); }, observer_.on_damage);
  TENACE_ASSIGN(LogEnd end, reader.read_tail(checkpoint_.cursor));
  const SegmentNumber last = directory_.segment_of(end.cursor.position);
  for (SegmentNumber number = directory_.segment_of(checkpoint_.cursor.position); number <= last; ++number) {
    segments_[number].number = number;
  }
  return end;
}

// None if it is malformed and the observer wants to go on.
Result<std::optional<PlacedPiece>> Replay::decode_piece(const Record& record) const {
  ByteReader in(record.payload);
  const std::optional<PieceHead> head = decode_piece_head(in);
  if (head && head->ordinal < max_ordinals(directory_.segment_bytes)) {
    return std::optional(PlacedPiece{*head, {record.position, static_cast<uint32_t>(record.size())}});
  }
  TENACE_TRY(observer_.on_damage(directory_.damage(record.position, "a message record is malformed")));
  return std::optional<PlacedPiece>();
}

Status Replay::take(const Record& record) {
  if (record.type == kCommitRecord || record.type == kEntryRecord || record.type == kTransactionPartRecord) {
    return take_transaction_part(record);
  }
  if (record.type == kMembershipRecord) return take_membership(record);
  const SegmentNumber segment = directory_.segment_of(record.position);
  if (record.type != kPieceRecord) {
    return newer_format(directory_.segment_path(segment), fmt::format("a record of type {}, version {}",
                                                                      record.type.code, record.type.version));
  }
  TENACE_ASSIGN(const std::optional<PlacedPiece> piece, decode_piece(record));
  if (!piece) return {};
  const PieceHead& head = piece->head;
  TailPiece& kept = effects_[head.number].pieces[head.index];
  kept = {*piece, std::string(head.summary)};
  kept.piece.head.summary = {};
  segments_[segment].ordinals = std::max(segments_[segment].ordinals, head.ordinal + 1);
  checkpoint_.next_number = std::max(checkpoint_.next_number, head.number + 1);
  return {};
}

Status Replay::take_transaction_part(const Record& record) {
  ByteReader in(record.payload);
  const uint64_t offset = in.u64();
  if (offset == 0) transaction_.clear();  // Any parts before it were cut off by a crash.
  if (offset != transaction_.size()) {
    return observer_.on_damage(directory_.damage(record.position, "an earlier part of this commit is lost"));
  }
  transaction_.append(in.rest());
  if (record.type == kTransactionPartRecord) return {};

  const std::string bytes = std::exchange(transaction_, {});
  if (record.type == kEntryRecord) return take_entry(record, bytes);
  Result<LoggedTransaction> transaction = decode_transaction(bytes, "");
  if (!transaction.ok()) return refuse(record, transaction.error());
  apply(std::move(*transaction));
  return {};
}

// `error` lacks the name of the file.
Status Replay::refuse(const Record& record, const Error& error) const {
  const Error named{error.reason,
                    directory_.segment_path(directory_.segment_of(record.position)) + error.text};
  return error.reason == kNewerFormat ? Status(named) : observer_.on_damage(named);
}

Status Replay::take_membership(const Record& record) {
  ByteReader in(record.payload);
  std::optional<Membership> membership = decode_membership(in);
  if (!membership || !history()) return refuse(record, {kDamaged, ": a member's record is out of place"});
  history()->set_membership(std::move(*membership));
  return {};
}

Status Replay::take_entry(const Record& record, std::string_view bytes) {
  ByteReader in(bytes);
  const uint64_t applied = in.u64();
  Result<LogEntry> entry = decode_entry(in.rest(), "");
  if (!entry.ok()) return refuse(record, entry.error());
  if (!history() || !history()->can_append(*entry) || applied > history()->last().index ||
      applied >= entry->id.index) {
    TENACE_TRY(refuse(record, {kDamaged, ": an entry does not follow those before it"}));
    if (entry->id.index == 0) return {};
    if (!history()) history() = History::founded(0, 1);
    apply_pending_entries();
    history()->skip_to({entry->id.term, entry->id.index - 1});
  }
  apply_entries_through(applied);
  if (!history()->can_append(*entry)) return refuse(record, {kDamaged, ": an entry is of an earlier term"});
  const bool rebases = entry->kind == EntryKind::kRebase;
  history()->append(std::move(*entry));
  if (rebases) apply_pending_entries();
  return {};
}

void Replay::apply_pending_entries() {
  if (!history()) return;
  apply_entries_through(history()->last().index);
  checkpoint_.next_number = std::max(checkpoint_.next_number, history()->applied_limit());
}

void Replay::apply_entries_through(uint64_t index) {
  while (history()->applied().index < index && !history()->pending().empty()) {
    apply(history()->take_next().transaction);
  }
}

void Replay::apply(LoggedTransaction transaction) {
  for (const MessageNumber number : transaction.adds) effects_[number].live = true;
  for (const MessageNumber number : transaction.removes) effects_[number] = {.removed = true};
  for (const auto& [number, rise] : transaction.backouts) effects_[number].backouts += rise;
  for (StateChange& change : transaction.changes) apply_change(checkpoint_.state, std::move(change));
}

Status Replay::read_pieces(const PieceSink& sink) {
  maybe_affected_.resize(std::bit_ceil(64 * effects_.size() + 1));
  for (const auto& [number, effect] : effects_) maybe_affected_[number & (maybe_affected_.size() - 1)] = true;
  std::vector<Checkpoint::Segment*> needed;
  for (auto& [number, segment] : segments_) {
    if (!segment.held.none()) needed.push_back(&segment);
  }
  for (size_t next = 0, asked = 0; next < needed.size(); ++next) {
    while (asked < std::min(next + kSegmentsPrefetched, needed.size())) prefetch(*needed[asked++]);
    TENACE_TRY(read_segment(*needed[next], sink));
  }
  for (auto& [number, effect] : effects_) {
    if (effect.removed) continue;
    if (effect.live && !effect.found && effect.pieces.empty()) {
      TENACE_TRY(
          observer_.on_damage({kDamaged, fmt::format("message {} was committed, but none of it is in {}",
                                                     number, directory_.root)}));
    }
    for (auto& [index, kept] : effect.pieces) {
      kept.piece.head.summary = kept.summary;
      TENACE_TRY(sink(kept.piece, effect.live, backouts_at_checkpoint(number) + effect.backouts));
    }
  }
  return {};
}

// What read_segment() will read, so that the disk works while the processor does.
void Replay::prefetch(const Checkpoint::Segment& segment) const {
  if (!segment.indexed) return;
  directory_.files.prefetch(directory_.path(kIndexPrefix, segment.number), directory_.segment_bytes);
  directory_.files.prefetch(directory_.segment_path(segment.number), kBlockBytes);
}

Status Replay::read_segment(Checkpoint::Segment& segment, const PieceSink& sink) {
  const size_t expected = segment.held.count();
  std::string entries;
  std::vector<PlacedPiece> pieces;
  if (segment.indexed) {
    Result<std::string> index = read_index(directory_, segment.number);
    if (index.reason() == kNewerFormat) return index.error();
    if (index.ok()) entries = std::move(*index);
    pieces = select_index_entries(entries, directory_, segment.number, segment.held);
    segment.indexed = pieces.size() == expected;
    if (!segment.indexed) {
      const std::string path = directory_.path(kIndexPrefix, segment.number);
      observer_.on_harmless(index.ok() ? damage_at(path, 0, "the index is incomplete") : index.error());
    }
  }
  if (!segment.indexed) {
    TENACE_TRY(scan_segment(segment, entries));
    pieces = select_index_entries(entries, directory_, segment.number, segment.held);
  } else if (const auto file = directory_.open_segment(segment.number); !file.ok()) {
    if (file.reason() == kNewerFormat) return file.error();
    TENACE_TRY(observer_.on_damage(
        {file.reason(), fmt::format("{}. It holds {} live message records", file.error().text, expected)}));
  }
  for (const PlacedPiece& piece : pieces)
    TENACE_TRY(offer(piece, !segment.staged.test(piece.head.ordinal), sink));
  return {};
}

Status Replay::scan_segment(const Checkpoint::Segment& segment, std::string& entries) {
  entries.clear();
  size_t found = 0;
  const auto list = [&](const Record& record) -> Status {
    if (record.type != kPieceRecord) return {};
    TENACE_ASSIGN(const std::optional<PlacedPiece> piece, decode_piece(record));
    if (!piece || !segment.held.test(piece->head.ordinal)) return {};
    append_index_entry(entries, directory_, *piece);
    ++found;
    return {};
  };
  std::optional<Error> damage;
  const auto note = [&](const Error& error) -> Status {
    if (!damage) damage = error;
    return {};
  };
  TENACE_TRY(LogReader(directory_, list, note).read_segment(segment.number, checkpoint_.cursor.position));

  // The checkpoint says which pieces matter here. Damage to anything else costs nothing.
  const size_t expected = segment.held.count();
  if (found == expected) {
    if (damage) observer_.on_harmless(*damage);
    return {};
  }
  if (!damage)
    damage = damage_at(directory_.segment_path(segment.number), 0, "it differs from the checkpoint");
  return observer_.on_damage(
      {kDamaged, fmt::format("{}. Of the segment's {} live message records, {} can be read", damage->text,
                             expected, found)});
}

Status Replay::offer(const PlacedPiece& piece, bool live, const PieceSink& sink) {
  const MessageNumber number = piece.head.number;
  const auto found =
      maybe_affected_[number & (maybe_affected_.size() - 1)] ? effects_.find(number) : effects_.end();
  if (found == effects_.end()) return sink(piece, live, backouts_at_checkpoint(number));
  Effect& effect = found->second;
  effect.found = true;
  effect.live = effect.live || live;
  if (effect.removed || effect.pieces.contains(piece.head.index)) return {};  // Gone, or moved to the tail.
  return sink(piece, effect.live, backouts_at_checkpoint(number) + effect.backouts);
}

uint32_t Replay::backouts_at_checkpoint(MessageNumber number) const {
  const auto found = checkpoint_.backouts.find(number);
  return found == checkpoint_.backouts.end() ? 0 : found->second;
}

}  // namespace tenace
