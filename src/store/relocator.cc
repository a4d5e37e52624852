#include "store/relocator.h"

namespace tenace {

std::vector<SegmentNumber> Relocator::choose_victims() const {
  const uint64_t segment_bytes = journal_.directory.segment_bytes;
  const SegmentNumber unwritten = journal_.directory.segment_of(journal_.log.durable());
  std::vector<std::pair<uint64_t, SegmentNumber>> sparse;
  uint64_t waste = 0;
  for (const auto& [number, segment] : journal_.table.segments()) {
    if (number >= unwritten || segment.immovable) continue;
    if (segment.held_bytes == 0 || segment.held_bytes > segment_bytes / 2) continue;
    sparse.emplace_back(segment.held_bytes, number);
    waste += segment_bytes - segment.held_bytes;
  }
  // Waiting pays: in a queue that is being read, the messages go by themselves.
  const uint64_t tolerated = journal_.supply.exhausted() ? 0
                                                         : std::max(kToleratedWasteSegments * segment_bytes,
                                                                    journal_.table.held_bytes() / 4);
  if (waste <= tolerated) return {};

  std::ranges::sort(sparse);
  std::vector<SegmentNumber> victims;
  for (const auto& [held_bytes, number] : sparse) {
    if (waste <= tolerated / 2) break;
    victims.push_back(number);
    waste -= segment_bytes - held_bytes;
  }
  return victims;
}

std::vector<Relocator::Move> Relocator::choose_moves() const {
  std::vector<Move> moves;
  size_t bytes = 0;
  for (const SegmentNumber victim : choose_victims()) {
    const MessageTable::Segment& segment = journal_.table.segments().at(victim);
    for (uint32_t ordinal = 0; ordinal < segment.slots.size(); ++ordinal) {
      if (!segment.held.test(ordinal)) continue;
      const Slot slot = segment.slots[ordinal];
      const MessageTable::Entry& entry = journal_.table[slot];
      bytes += entry.size;
      if (!moves.empty() && batch_bytes(bytes) > journal_.directory.batch_limit()) return moves;
      moves.push_back({slot, entry.number, entry.extent()});
    }
  }
  return moves;
}

bool Relocator::has_room() const {
  return journal_.supply.limit() >=
         journal_.horizon(Journal::kRoomForCommits, journal_.directory.batch_limit());
}

void Relocator::review() {
  if (working_ || paused_ || !has_room()) return;
  // It must not run ahead of the disk, nor crowd the commits out.
  if (journal_.log.backlog_bytes() > 4 * journal_.directory.segment_bytes) return;
  const std::vector<Move> moves = choose_moves();
  if (moves.empty()) return;

  working_ = true;
  for (const Move& move : moves) ++journal_.table.segment_at(move.extent.position).users;
  journal_.jobs.run(
      Lane::kBackground,
      [&directory = journal_.directory, moves] {
        PieceReader reader(directory);
        std::vector<Result<LoadedPiece>> pieces;
        for (const Move& move : moves) pieces.push_back(reader.read_piece(move.number, move.extent));
        return pieces;
      },
      [this, moves](const std::vector<Result<LoadedPiece>>& pieces) {
        working_ = false;
        const bool room = has_room();
        for (size_t i = 0; i < moves.size(); ++i) {
          --journal_.table.segment_at(moves[i].extent.position).users;
          if (room) finish(moves[i], pieces[i]);
        }
      });
}

void Relocator::finish(const Move& move, const Result<LoadedPiece>& piece) {
  const MessageTable::Entry& entry = journal_.table[move.slot];
  if (!entry.held() || entry.number != move.number) return;  // It was got meanwhile.
  if (piece.ok()) return journal_.move(move.slot, piece->head, piece->bytes.view());
  if (is_shortage(piece.reason())) {
    paused_ = true;
    return;
  }
  journal_.table.segment_at(move.extent.position).immovable = true;
  journal_.on_damage(move.number, piece.error());
}

}  // namespace tenace
