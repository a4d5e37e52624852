#include "replica/leader_store.h"

namespace tenace::group {
namespace {

Error not_leading() { return {MQRC_CONNECTION_BROKEN, "this instance is no longer the active one"}; }

}  // namespace

void LeaderStore::begin_if_possible() {
  if (reign_ || attached_ || !consensus_.can_propose()) return;
  reign_ = Reign{};
  reign_->next_number = member_.store.history().last_limit();
  reign_->entry.kind = EntryKind::kBegin;
  propose();
  reign_->first = consensus_.window().last();
}

bool LeaderStore::serving() const { return reign_ && member_.store.history().applied() >= reign_->first; }

void LeaderStore::follow_consensus() {
  if (reign_ &&
      (!consensus_.leading() || consensus_.term() != reign_->first.term || member_.store.failed())) {
    reign_.reset();
    member_.store.drop_strays();
  }
  const uint64_t applied = member_.store.history().applied().index;
  while (reign_ && !reign_->commits.empty() && reign_->commits.front().first <= applied) {
    const std::function<void()> durable = std::move(reign_->commits.front().second);
    reign_->commits.pop_front();
    durable();
  }
  if (!reign_ || reign_->drain_waiters.empty() || congested()) return;
  for (const std::function<void()>& drained : std::exchange(reign_->drain_waiters, {})) {
    if (reign_) drained();
  }
}

void LeaderStore::resign() {
  if (!reign_) return;
  propose();
  reign_.reset();
}

void LeaderStore::attach() {
  TENACE_CHECK(serving() && !attached_);
  attached_ = true;
  member_.store.attach();
}

void LeaderStore::detach() {
  if (!std::exchange(attached_, false)) return;
  resign();
  engine_is_leaving_ = true;
}

void LeaderStore::forget_engine() {
  if (std::exchange(engine_is_leaving_, false)) member_.store.detach();
}

Status LeaderStore::recover(RecoveryVisitor& visitor) {
  return usable() ? member_.store.visit(visitor) : not_leading();
}

bool LeaderStore::majority_has_room() const {
  size_t full = 0;
  size_t able = 1;
  for (const MemberId other : member_.peers.others()) {
    const Report* report = member_.peers.report(other);
    if (report != nullptr && report->voting) ++(report->has_room ? able : full);
  }
  return full == 0 || able >= member_.peers.majority();
}

Status LeaderStore::secure_room(size_t bytes) {
  if (!usable()) return not_leading();
  TENACE_TRY(member_.store.disk().secure_room(bytes));
  if (majority_has_room()) return {};
  return Error{kDiskFull,
               "too few of the other instances have disk space for the log. Get some messages, or "
               "free disk space where 'dspmq -o nativeha -x' shows a full disk"};
}

Result<MessageNumber> LeaderStore::take_number() {
  if (!usable()) return not_leading();
  if (reign_->next_number < member_.store.history().applied_limit()) return reign_->next_number++;
  return Error{MQRC_RESOURCE_PROBLEM, "the other instances have not confirmed any write for too long"};
}

Result<Slot> LeaderStore::add(Persistence persistence, std::string_view summary, SharedBytes payload) {
  if (persistence == Persistence::kPersistent) {
    TENACE_TRY(secure_room(summary.size() + payload.size()));
    return stage(summary, std::move(payload));
  }
  TENACE_ASSIGN(const MessageNumber number, take_number());
  return member_.store.add_in_memory(number, std::move(payload));
}

Result<Slot> LeaderStore::add_from_reserve(std::string_view summary, SharedBytes payload) {
  if (!usable()) return not_leading();
  TENACE_TRY(member_.store.disk().secure_room_in_reserve(summary.size() + payload.size()));
  return stage(summary, std::move(payload));
}

Result<Slot> LeaderStore::stage(std::string_view summary, SharedBytes payload) {
  MemberStore& store = member_.store;
  TENACE_ASSIGN(const MessageNumber number, take_number());
  const size_t limit = store.piece_limit();
  const size_t count = std::max<size_t>(1, (payload.size() + limit - 1) / limit);
  TENACE_CHECK(count <= kMaxPieces);
  for (uint32_t index = 0; index < count; ++index) {
    const Piece piece{{number, 0, index, static_cast<uint32_t>(count), index == 0 ? summary : ""},
                      payload.view().substr(index * limit, limit)};
    store.add_piece(piece.head, piece.bytes);
    reign_->entry.pieces.push_back({number, index});
    ByteWriter out(reign_->bytes);
    encode_piece(out, piece);
    propose_if_full();
  }
  const Slot slot = store.roster().find(number);
  store.cache(slot, std::move(payload));
  return slot;
}

const SharedBytes* LeaderStore::find_in_memory(Slot slot) const {
  return usable() ? member_.store.disk().find_in_memory(slot) : nullptr;
}

void LeaderStore::read(Slot slot, std::function<void(Result<SharedBytes>)> done) {
  if (!usable()) return;
  reign_->reads.emplace(++reads_, std::move(done));
  const auto answer = [this, id = reads_](Result<SharedBytes> payload) {
    if (!reign_) return;
    if (const auto read = reign_->reads.extract(id)) read.mapped()(std::move(payload));
  };
  const bool replicated = member_.store.is_persistent(slot);
  member_.store.read(slot, [this, replicated, number = number(slot), answer](Result<SharedBytes> payload) {
    if (payload.reason() != kDamaged || !replicated) return answer(std::move(payload));
    repairer_.repair(number, payload.error(), answer);
  });
}

void LeaderStore::commit(Transaction transaction, std::function<void()> durable) {
  if (!usable()) return;
  Reign& reign = *reign_;
  if (transaction.empty()) {
    if (reign.commits.empty()) member_.store.defer([this] { follow_consensus(); });
    reign.commits.emplace_back(reign.commits.empty() ? 0 : reign.commits.back().first, std::move(durable));
    return;
  }
  // An entry adds, backs out and removes in that order, which is the only order that one message can see.
  LoggedTransaction& merged = reign.entry.transaction;
  for (const Slot slot : transaction.adds) merged.adds.push_back(number(slot));
  for (const Slot slot : transaction.backouts) merged.backouts.emplace_back(number(slot), 1);
  for (const Slot slot : transaction.removes) merged.removes.push_back(number(slot));
  std::ranges::move(transaction.changes, std::back_inserter(merged.changes));
  reign.awaited = true;
  reign.commits.emplace_back(consensus_.window().last().index + 1, std::move(durable));
  ++commits_;
}

void LeaderStore::release(Slot slot) {
  if (!usable()) return;
  if (member_.store.is_staged(slot)) {
    reign_->entry.aborts.push_back(number(slot));
  } else {
    member_.store.release(slot);
  }
}

void LeaderStore::flush() {
  if (reign_ && (reign_->awaited || numbers_run_low()) &&
      consensus_.window().last().index - member_.store.history().applied().index < kEntriesUnderWay) {
    propose();
  }
  member_.peers.push();
  member_.store.disk().flush();
}

bool LeaderStore::numbers_run_low() const {
  return reign_->next_number + member_.options.numbers_per_grant / 2 > member_.store.history().last_limit();
}

void LeaderStore::propose_leftovers() {
  if (reign_ && !reign_->entry.aborts.empty()) reign_->awaited = true;
}

uint64_t LeaderStore::propose_now() {
  propose();
  return consensus_.window().last().index;
}

void LeaderStore::propose_if_full() {
  if (reign_->bytes.size() >= member_.store.piece_limit()) propose();
}

void LeaderStore::propose() {
  Reign& reign = *reign_;
  reign.entry.number_limit = numbers_run_low() ? reign.next_number + member_.options.numbers_per_grant
                                               : member_.store.history().last_limit();
  TENACE_CHECK(reign.entry.number_limit <= kMaxMessageNumber);
  reign.awaited = false;
  consensus_.propose(std::exchange(reign.entry, {}), reign.bytes);
  reign.bytes.clear();
}

bool LeaderStore::congested() const {
  const uint64_t unapplied = consensus_.window().bytes_after(member_.store.history().applied().index);
  return member_.store.disk().congested() ||
         unapplied > LogStore::kMaxBacklogSegments * member_.store.segment_bytes();
}

void LeaderStore::when_drained(std::function<void()> drained) {
  if (!usable()) return;
  reign_->drain_waiters.push_back(std::move(drained));
  if (!congested()) member_.store.defer([this] { follow_consensus(); });
}

bool LeaderStore::busy() const {
  return usable() && (!reign_->commits.empty() || !reign_->drain_waiters.empty() || !reign_->reads.empty());
}

StoreStats LeaderStore::stats() const {
  StoreStats stats = member_.store.disk().stats();
  stats.commits = commits_;
  stats.disk_full = stats.disk_full || !member_.store.has_room();
  return stats;
}

}  // namespace tenace::group
