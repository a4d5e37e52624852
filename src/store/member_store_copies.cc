#include "store/member_store.h"

// What a member's store does to give a copy, to take one, and to mend itself.
namespace tenace {
namespace {

std::vector<StateChange> changes_between(const StateMap& old_state, const StateMap& new_state) {
  std::vector<StateChange> changes;
  for (const auto& [key, value] : old_state) {
    if (!new_state.contains(key)) changes.push_back({key.first, key.second, std::nullopt});
  }
  for (const auto& [key, value] : new_state) {
    const auto old = old_state.find(key);
    if (old == old_state.end() || old->second != value) changes.push_back({key.first, key.second, value});
  }
  return changes;
}

}  // namespace

Manifest MemberStore::manifest() const {
  const Journal& log = journal();
  Manifest manifest{history().applied(), history().applied_limit(), log.state};
  for (Slot slot = 0; slot < log.table.slot_count(); ++slot) {
    if (log.table[slot].stage == Stage::kLive && roster_->names_message(slot)) {
      manifest.live.push_back(log.table[slot].number);
    }
  }
  for (const MessageNumber number : history().staged()) {
    manifest.staged.push_back({number, roster_->first_missing_piece(number) - 1});
  }
  manifest.backouts.assign(log.backouts.begin(), log.backouts.end());
  return manifest;
}

void MemberStore::rebase(const Manifest& manifest) {
  Journal& log = journal();
  LogEntry entry{manifest.at, EntryKind::kRebase, manifest.number_limit};
  LoggedTransaction& transaction = entry.transaction;
  std::vector<bool> stays(log.table.slot_count());
  for (const MessageNumber number : manifest.live) {
    const Slot slot = roster_->find_held(number);
    TENACE_CHECK(slot != kNoSlot);
    if (log.table[slot].stage == Stage::kStaged && !stays[slot]) transaction.adds.push_back(number);
    stays[slot] = true;
  }
  for (Slot slot = 0; slot < log.table.slot_count(); ++slot) {
    if (!stays[slot] && log.table[slot].stage == Stage::kLive && roster_->names_message(slot)) {
      transaction.removes.push_back(log.table[slot].number);
    }
  }
  for (const PieceName& last : manifest.staged) entry.pieces.push_back({last.number, 0});
  for (const auto& [number, count] : manifest.backouts) {
    const auto old = log.backouts.find(number);
    const uint32_t rise = count - (old == log.backouts.end() ? 0 : old->second);
    if (rise != 0) transaction.backouts.emplace_back(number, rise);
  }
  transaction.changes = changes_between(log.state, manifest.state);

  const std::string encoded = encode_entry(entry);
  append(std::move(entry), encoded);
  apply_through(manifest.at.index);
  drop_strays();
}

void MemberStore::read_pieces(const std::vector<MessageNumber>& numbers, uint32_t first_piece,
                              std::function<void(std::vector<PieceRead>)> done) {
  const MessageTable& table = journal().table;
  const size_t limit = journal().directory.batch_limit();
  std::vector<PiecePlace> places;
  size_t bytes = 0;
  for (const MessageNumber number : numbers) {
    for (PieceName name{number, std::exchange(first_piece, 0)}; bytes < limit; ++name.index) {
      const Slot slot = roster_->find_readable_piece(name);
      if (slot == kNoSlot) break;
      places.push_back({name, table[slot].extent()});
      bytes += places.back().extent.size;
    }
  }
  read_on_lane(std::move(places), std::move(done));
}

void MemberStore::read_on_lane(std::vector<PiecePlace> places,
                               std::function<void(std::vector<PieceRead>)> done) {
  Journal& log = journal();
  bool synced = true;
  for (const PiecePlace& place : places) {
    ++log.table.segment_at(place.extent.position).users;  // The piece may go while it is being read.
    synced = synced && place.extent.position < log.log.durable();
  }
  auto work = [&directory = log.directory, places] {
    PieceReader reader(directory);
    std::vector<PieceRead> reads;
    for (const PiecePlace& place : places) {
      reads.push_back({place.name, reader.read_piece(place.name.number, place.extent)});
    }
    return reads;
  };
  auto finish = [&log, places = std::move(places), done = std::move(done)](std::vector<PieceRead> reads) {
    for (const PiecePlace& place : places) --log.table.segment_at(place.extent.position).users;
    for (const PieceRead& read : reads) {
      if (read.piece.reason() == kDamaged) log.on_damage(read.name.number, read.piece.error());
    }
    done(std::move(reads));
  };
  auto start = [&log, work = std::move(work), finish = std::move(finish)] {
    log.jobs.run(Lane::kBackground, work, finish);
  };
  synced ? start() : when_synced(std::move(start));
}

Result<LoadedPiece> MemberStore::read_piece_now(PieceName name) {
  if (!start_reader_) start_reader_.emplace(journal().directory);
  return start_reader_->read_piece(name.number, journal().table[roster_->find_piece(name)].extent());
}

void MemberStore::scrub(Slot from, std::function<void(Slot)> done) {
  const Journal& log = journal();
  std::vector<PiecePlace> places;
  Slot slot = from;
  // Each read costs at least a block.
  for (size_t bytes = 0; slot < log.table.slot_count() && bytes < log.directory.batch_limit(); ++slot) {
    const MessageTable::Entry& entry = log.table[slot];
    if (entry.stage != Stage::kLive || entry.place >= log.log.durable()) continue;
    places.push_back({{entry.number}, entry.extent()});
    bytes += std::max<size_t>(entry.size, kBlockBytes);
  }
  const Slot next = slot < log.table.slot_count() ? slot : kNoSlot;
  read_on_lane(std::move(places),
               [next, done = std::move(done)](const std::vector<PieceRead>&) { done(next); });
}

bool MemberStore::replace(const std::vector<LoadedPiece>& pieces) {
  Journal& log = journal();
  size_t bytes = 0;
  for (const LoadedPiece& piece : pieces) bytes += piece.bytes.size();
  if (!secure_room(bytes)) return false;
  for (const LoadedPiece& piece : pieces) {
    const Slot slot = roster_->find_piece({piece.head.number, piece.head.index});
    if (slot == kNoSlot || !roster_->fits(piece.head)) continue;
    log.table.segment_at(log.table[slot].place).immovable = false;
    log.move(slot, piece.head, piece.bytes.view());
  }
  return true;
}

}  // namespace tenace
