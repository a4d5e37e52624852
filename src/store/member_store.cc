#include "store/member_store.h"

#include <fmt/core.h>

#include "store/replay.h"

namespace tenace {

Status MemberStore::open(const std::function<Status(const std::optional<History>&)>& admit) {
  const auto load = [&](Replay& replay) -> Status {
    TENACE_TRY(admit(journal().history));
    if (journal().history) journal().room_wanted += kRoomForEntriesUnderWay;
    return load_pieces(replay);
  };
  return store_.open(load, nullptr);
}

Status MemberStore::load_pieces(Replay& replay) {
  MessageTable& table = journal().table;
  Roster& roster = roster_.emplace(table);
  const auto missing = [&](MessageNumber number) {
    return Error{kDamaged,
                 fmt::format("a part of message {} is missing from {}", number, journal().directory.root)};
  };
  TENACE_TRY(replay.read_pieces([&](const PlacedPiece& piece, bool committed, uint32_t backouts) -> Status {
    const PieceHead& head = piece.head;
    if (!roster.fits(head) || roster.find_piece({head.number, head.index}) != kNoSlot) {
      return journal().directory.damage(piece.extent.position, "a message's records disagree");
    }
    roster.add(store_.load_piece(replay, piece, committed ? Stage::kLive : Stage::kStaged, backouts), head);
    return {};
  }));
  for (Slot slot = 0; slot < table.slot_count(); ++slot) {
    if (table[slot].stage == Stage::kLive && roster.find(table[slot].number) == kNoSlot) {
      return missing(table[slot].number);
    }
  }
  if (!journal().history) return {};
  for (const MessageNumber number : history().staged()) {
    if (roster.find_piece({number, 0}) == kNoSlot) return missing(number);
  }
  for (const LogEntry& entry : history().pending()) {
    for (const PieceName& piece : entry.pieces) {
      if (roster.find_piece(piece) == kNoSlot) return missing(piece.number);
    }
  }
  drop_strays();
  return {};
}

Status MemberStore::convert(std::optional<uint64_t> group_id) {
  Journal& log = journal();
  if (log.history) {
    while (!history().pending().empty()) TENACE_TRY(apply_next());
    log.next_number = std::max(log.next_number, history().applied_limit());
  }
  log.history = History::founded(group_id.value_or(0), log.next_number);
  drop_strays();
  if (!group_id) log.history.reset();
  TENACE_TRY(store_.checkpoint_now());
  return store_.close({});
}

void MemberStore::save(Membership membership) {
  journal().save(std::move(membership));
  when_synced([] {});  // A batch is written only once somebody waits for it.
}

void MemberStore::name_as(std::string name, std::vector<std::string> members) {
  Membership named = membership();
  named.name = std::move(name);
  named.members = std::move(members);
  journal().history->set_membership(std::move(named));
}

bool MemberStore::secure_room(size_t piece_bytes) {
  return journal().supply.secure(journal().horizon(Journal::kRoomForCommits, piece_bytes)).ok();
}

bool MemberStore::add_piece(const PieceHead& head, std::string_view bytes) {
  if (roster_->find_piece({head.number, head.index}) != kNoSlot || !roster_->fits(head)) return false;
  roster_->add(journal().stage_piece(head, bytes), head);
  return true;
}

void MemberStore::append(LogEntry entry, std::string_view encoded) {
  start_reader_.reset();
  journal().log_entry(encoded);
  const bool rebases = entry.kind == EntryKind::kRebase;
  const std::vector<LogEntry> superseded = journal().history->append(std::move(entry));
  if (rebases) return;
  for (const LogEntry& old : superseded) {
    for (const PieceName& piece : old.pieces) {
      if (piece.index == 0) drop(piece.number, true);
    }
  }
}

void MemberStore::apply_through(uint64_t index) {
  while (history().applied().index < index && !failed()) {
    const Status status = apply_next();
    if (!status.ok()) journal().jobs.fail(status.error());
  }
}

Result<Slot> MemberStore::find_in(Stage stage, MessageNumber number) const {
  const Slot slot = roster_->find(number);
  if (slot != kNoSlot && journal().table[slot].stage == stage) return slot;
  return Error{kDamaged, fmt::format("entry {} of the group's log does not fit message {} in {}. Move that "
                                     "folder away, and this member will copy the others",
                                     history().applied().index, number, journal().directory.root)};
}

Status MemberStore::apply_next() {
  Journal& log = journal();
  if (history().pending().front().kind == EntryKind::kBegin) {
    for (const MessageNumber number : history().staged()) drop(number, true);
  }
  LogEntry entry = log.history->take_next();
  for (const MessageNumber number : entry.transaction.adds) {
    TENACE_ASSIGN(const Slot slot, find_in(Stage::kStaged, number));
    log.table.make_live(slot);
  }
  for (const auto& [number, rise] : entry.transaction.backouts) {
    TENACE_ASSIGN(const Slot slot, find_in(Stage::kLive, number));
    log.back_out(slot, rise);
  }
  for (const MessageNumber number : entry.transaction.removes) {
    TENACE_ASSIGN(const Slot slot, find_in(Stage::kLive, number));
    log.remove(slot);
    retire(slot, true);
  }
  for (StateChange& change : entry.transaction.changes) apply_change(log.state, std::move(change));
  for (const MessageNumber number : entry.aborts) drop(number, false);
  ++log.counters.commits;
  return {};
}

// Of a staged message, whole or not.
void MemberStore::drop(MessageNumber number, bool engine_may_know) {
  MessageTable& table = journal().table;
  for (const Slot piece : roster_->forget_incomplete(number)) table.release(piece);
  const Slot slot = roster_->find(number);
  if (slot == kNoSlot || table[slot].stage != Stage::kStaged) return;
  table.make_live(slot);
  table.remove(slot);
  retire(slot, engine_may_know);
}

void MemberStore::drop_strays() {
  boost::unordered_flat_set<MessageNumber> named(history().staged().begin(), history().staged().end());
  for (const LogEntry& entry : history().pending()) {
    for (const PieceName& piece : entry.pieces) named.insert(piece.number);
  }
  const MessageTable& table = journal().table;
  for (Slot slot = 0; slot < table.slot_count(); ++slot) {
    const MessageNumber number = table[slot].number;
    if (table[slot].stage == Stage::kStaged && !named.contains(number)) drop(number, true);
  }
}

void MemberStore::retire(Slot slot, bool engine_may_know) {
  if (attached_ && engine_may_know) {
    awaiting_release_.insert(slot);
  } else if (orphaned_reads_ > 0 || journal().table[slot].number < pinned_below_) {
    lingering_.push_back(slot);
  } else {
    roster_->forget(slot);
    store_.release(slot);
  }
}

void MemberStore::free_lingering() {
  for (const Slot slot : std::exchange(lingering_, {})) retire(slot, false);
}

void MemberStore::pin_below(MessageNumber number) {
  if (std::exchange(pinned_below_, number) > number) free_lingering();
}

void MemberStore::detach() {
  attached_ = false;
  ++attachment_;
  orphaned_reads_ += std::exchange(reads_, 0);
  for (const Slot slot : std::exchange(awaiting_release_, {})) retire(slot, false);
  const MessageTable& table = journal().table;
  for (Slot slot = 0; slot < table.slot_count(); ++slot) {
    if (!table[slot].persistent()) store_.release(slot);
  }
}

Status MemberStore::visit(RecoveryVisitor& visitor) const {
  const Journal& log = journal();
  for (const auto& [key, value] : log.state) TENACE_TRY(visitor.state(key.first, key.second, value));
  for (Slot slot = 0; slot < log.table.slot_count(); ++slot) {
    if (log.table[slot].stage != Stage::kLive || !roster_->names_message(slot)) continue;
    const auto backouts = log.backouts.find(log.table[slot].number);
    TENACE_TRY(visitor.message({slot, Persistence::kPersistent, roster_->summary(slot),
                                backouts == log.backouts.end() ? 0 : backouts->second}));
  }
  return {};
}

Result<Slot> MemberStore::add_in_memory(MessageNumber number, SharedBytes payload) {
  TENACE_TRY(store_.bodies().check_room(payload.size()));
  const Slot slot = journal().table.add_in_memory(number, payload.size());
  cache(slot, std::move(payload));
  return slot;
}

void MemberStore::read(Slot slot, std::function<void(Result<SharedBytes>)> done) {
  ++reads_;
  store_.read(slot, [this, attachment = attachment_, done = std::move(done)](Result<SharedBytes> payload) {
    if (attachment == attachment_) {
      --reads_;
      done(std::move(payload));
    } else if (--orphaned_reads_ == 0) {
      free_lingering();
    }
  });
}

void MemberStore::release(Slot slot) {
  if (!is_persistent(slot)) return store_.release(slot);
  TENACE_CHECK(awaiting_release_.erase(slot) == 1);
  retire(slot, false);
}

}  // namespace tenace
