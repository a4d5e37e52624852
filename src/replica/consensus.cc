#include "replica/consensus.h"

#include <algorithm>

namespace tenace::group {
namespace {

// While a member is taking a copy, the entries that it will need next may take so many times the usual room.
constexpr uint64_t kRetentionForCopies = 4;

}  // namespace

Status Consensus::load() {
  MemberStore& store = member_.store;
  window_.reset(store.history().applied());
  for (const LogEntry& entry : store.history().pending()) {
    std::string bytes;
    ByteWriter out(bytes);
    for (const PieceName& name : entry.pieces) {
      TENACE_ASSIGN(const LoadedPiece piece, store.read_piece_now(name));
      encode_piece(out, {piece.head, piece.bytes.view()});
    }
    window_.append(entry.id, join_entry(bytes, encode_entry(entry)));
  }
  return {};
}

// libraft counts from zero, and raft_core_campaign() needs that to be well in the past.
uint64_t Consensus::raft_ms() const {
  return static_cast<uint64_t>(member_.now_ms() + member_.options.election_timeout_ms);
}

void Consensus::start() {
  TENACE_CHECK(stopped() && member_.store.membership().has_copy());
  starting_ = true;
  member_.store.when_synced([this, run = run_] {
    if (run != run_) return;
    starting_ = false;
    const History& history = member_.store.history();
    TENACE_CHECK(window_.last() == history.last());
    // The entries that are applied stay out of libraft's sight, and so cannot be sent.
    while (window_.base() != history.applied()) window_.drop_first();
    std::vector<uint64_t> terms;
    for (const LogEntry& entry : history.pending()) terms.push_back(entry.id.term);
    const RaftStart start{.self = member_.peers.self(),
                          .members = static_cast<uint8_t>(member_.peers.size()),
                          .seed = static_cast<uint32_t>(member_.random.next()),
                          .election_timeout_ms = static_cast<uint32_t>(member_.options.election_timeout_ms),
                          .max_entries_in_flight = kMaxEntriesInFlight,
                          .term = term(),
                          .voted_for = history.membership().voted_for,
                          .base_term = history.applied().term,
                          .base_index = history.applied().index,
                          .terms = terms.data(),
                          .count = static_cast<uint32_t>(terms.size())};
    core_.reset(raft_core_start(&start, raft_ms()));
    view_ = raft_core_view(core_.get());
  });
}

void Consensus::stop() {
  ++run_;
  starting_ = false;
  core_.reset();
  view_ = {};
  syncs_.clear();
  unsynced_ballots_ = 0;
  held_.clear();
}

MemberId Consensus::leader() const {
  if (view_.leading || view_.leader == kNobody) return view_.leader;
  return member_.now_ms() < heard_until_ms_ && member_.peers.linked(view_.leader) ? view_.leader : kNobody;
}

bool Consensus::in_sync() const {
  return leading() || (leader() != kNobody && member_.now_ms() < in_sync_until_ms_);
}

Status Consensus::receive(MemberId from, const RaftFrame& frame) {
  if (!running()) return {};
  RaftMessage message = frame.message;
  message.peer = from;
  if (message.type == kRaftAppend) return receive_entries(message, frame.entries);
  if (!screen(message)) return {};
  const RaftUpdate update = raft_core_receive(core_.get(), raft_ms(), &message, nullptr);
  note_step(update);
  if (update.new_entries > 0) {
    // It has won, and libraft wants an entry of the new term.
    write({.id = {view_.term, update.first_new_index}, .number_limit = member_.store.history().last_limit()},
          "");
  }
  send_all(update);
  return {};
}

// False for a message that libraft must not see.
bool Consensus::screen(RaftMessage& message) {
  switch (message.type) {
    case kRaftVote:
      // libraft would stand by a dead leader until its own, longer, timer had run out.
      message.disrupts = message.disrupts || leader() == kNobody;
      return EntryId{message.log_term, message.log_index} >= floor_;
    case kRaftVoteResult:
      // In any other state, libraft would take the term that a pre-vote proposes for a real one.
      return view_.candidate && message.pre_vote == view_.pre_voting &&
             (!message.granted || message.term == view_.term + (message.pre_vote ? 1 : 0));
    case kRaftTimeoutNow:
      return message.term == view_.term && window_.last() >= floor_;
    default:
      if (!leading() || message.term != view_.term || message.rejected == 0) return true;
      // libraft takes it for granted that a member keeps what it has acknowledged.
      const uint64_t acknowledged = match(message.peer);
      if (message.rejected <= std::max(acknowledged, window_.base().index)) needs_copy_[message.peer] = true;
      message.log_index = std::max(message.log_index, acknowledged);
      return message.rejected > acknowledged;
  }
}

Result<std::vector<FullEntry>> Consensus::decode_entries(const RaftMessage& message,
                                                         const std::vector<std::string_view>& encoded) const {
  const Error disorder{kBadFrame, "its entries are out of order"};
  EntryId before{message.log_term, message.log_index};
  if (before.term == 0 || before.index == 0 || before.term > message.term) return disorder;
  std::vector<FullEntry> entries;
  for (const std::string_view bytes : encoded) {
    TENACE_ASSIGN(FullEntry full, decode_full_entry(bytes, member_.store.piece_limit()));
    const EntryId id = full.entry.id;
    if (id.index != before.index + 1 || id.term < before.term || id.term > message.term) return disorder;
    for (const Piece& piece : full.pieces) {
      if (!member_.store.roster().fits(piece.head)) return Error{kBadFrame, "its pieces do not fit together"};
    }
    before = id;
    entries.push_back(std::move(full));
  }
  return entries;
}

Status Consensus::receive_entries(RaftMessage message, const std::vector<std::string_view>& encoded) {
  MemberStore& store = member_.store;
  TENACE_ASSIGN(std::vector<FullEntry> entries, decode_entries(message, encoded));
  if (leading() && message.term == view_.term) return Error{kBadFrame, "it claims this member's own term"};
  // What is committed here, any leader that libraft will listen to has too. libraft would reject an append
  // from before the window, and would lower its commit index for one that ends below it.
  size_t first = 0;
  if (message.log_index < view_.commit) {
    first = std::min<uint64_t>(view_.commit - message.log_index, entries.size());
    message.log_index = view_.commit;
    message.log_term = window_.id(view_.commit).term;
  }
  std::vector<uint64_t> terms;
  size_t piece_bytes = 0;
  for (size_t i = first; i < entries.size(); ++i) {
    if (entries[i].entry.id.term < message.log_term && message.term >= view_.term) {
      return Error{kBadFrame, "its entries contradict what is committed"};
    }
    terms.push_back(entries[i].entry.id.term);
    if (!entries[i].pieces.empty() && !window_.has(entries[i].entry.id)) piece_bytes += encoded[i].size();
  }
  // With no room it counts as a heartbeat, and the leader will try again.
  if (piece_bytes > 0 && !store.secure_room(piece_bytes)) terms.clear();
  message.count = static_cast<uint32_t>(terms.size());

  const RaftUpdate update = raft_core_receive(core_.get(), raft_ms(), &message, terms.data());
  note_step(update);
  for (size_t i = entries.size() - update.new_entries; i < entries.size(); ++i) {
    FullEntry& full = entries[i];
    for (const Piece& piece : full.pieces) store.add_piece(piece.head, piece.bytes);
    window_.append(full.entry.id, std::string(encoded[i]));
    store.append(std::move(full.entry), full.encoded);
  }
  if (update.new_entries > 0) await_sync(update.first_new_index);
  if (update.refused) return Error{kBadFrame, "its entries contradict what is committed"};
  if (message.term == view_.term) {
    heard_until_ms_ = member_.after_timeouts(1);
    quiet_until_ms_ = 0;
    if (view_.commit >= message.commit) in_sync_until_ms_ = heard_until_ms_;
  }
  send_all(update);
  return {};
}

void Consensus::note_step(const RaftUpdate& update) {
  view_ = raft_core_view(core_.get());
  if (!update.ballot_changed) return;
  // libraft goes on naming the old leader when a request for a vote raises the term.
  if (view_.term != term()) heard_until_ms_ = 0;
  Membership membership = member_.store.membership();
  membership.term = view_.term;
  membership.voted_for = view_.voted_for;
  member_.store.save(std::move(membership));
  quiet_until_ms_ = member_.after_timeouts(1);  // An election is under way.
  ++unsynced_ballots_;
  member_.store.when_synced([this, run = run_] {
    if (run != run_ || --unsynced_ballots_ > 0) return;
    for (const RaftMessage& message : std::exchange(held_, {})) send(message);
  });
}

void Consensus::propose(LogEntry entry, std::string_view pieces) {
  const RaftUpdate update = raft_core_submit(core_.get(), raft_ms());
  TENACE_CHECK(update.new_entries == 1);
  note_step(update);
  entry.id = {view_.term, update.first_new_index};
  write(std::move(entry), pieces);
  send_all(update);
}

void Consensus::write(LogEntry entry, std::string_view pieces) {
  const EntryId id = entry.id;
  const std::string encoded = encode_entry(entry);
  member_.store.append(std::move(entry), encoded);
  window_.append(id, join_entry(pieces, encoded));
  await_sync(id.index);
}

void Consensus::await_sync(uint64_t first_new_index) {
  // An earlier sync proves nothing of the entries that have taken the place of its own.
  for (uint64_t& index : syncs_) index = std::min(index, first_new_index - 1);
  syncs_.push_back(window_.last().index);
  member_.store.when_synced([this, run = run_] {
    if (run == run_) finish_sync();
  });
}

void Consensus::finish_sync() {
  const uint64_t index = syncs_.front();
  syncs_.pop_front();
  if (index <= view_.stored) return;
  const RaftUpdate update = raft_core_synced(core_.get(), raft_ms(), index);
  note_step(update);
  send_all(update);
  on_synced_();
}

void Consensus::tick() {
  if (!running() || window_.last() < floor_) return;
  const RaftUpdate update = raft_core_tick(core_.get(), raft_ms());
  note_step(update);
  send_all(update, true);
}

void Consensus::campaign_if_best() {
  if (!running() || leader() != kNobody || member_.now_ms() < quiet_until_ms_) return;
  const EntryId last = window_.last();
  if (last < floor_ || view_.stored < last.index) return;
  const Peers& peers = member_.peers;
  size_t voters = 1;
  for (const MemberId other : peers.others()) {
    const Report* report = peers.report(other);
    if (report == nullptr || !report->voting) continue;
    if (report->leader != kNobody || report->last > last || (report->last == last && other < peers.self()))
      return;
    ++voters;
  }
  if (voters < peers.majority()) return;
  quiet_until_ms_ = member_.now_ms() + 2 * member_.options.heartbeat_ms;
  const RaftUpdate update = raft_core_campaign(core_.get(), raft_ms());
  note_step(update);
  send_all(update);
}

void Consensus::transfer_to(MemberId member) {
  const RaftUpdate update = raft_core_transfer(core_.get(), raft_ms(), member);
  note_step(update);
  send_all(update);
}

void Consensus::apply(std::optional<uint64_t> wanted) {
  if (!running()) return;
  member_.store.apply_through(std::min(view_.commit, view_.stored));
  const uint64_t applied = member_.store.history().applied().index;
  const uint64_t budget = member_.options.retained_bytes;
  const uint64_t old_base = window_.base().index;
  for (uint64_t base = old_base; base < applied; ++base) {
    const bool is_wanted = wanted && base >= *wanted;
    if (window_.bytes_after(base) <= (is_wanted ? kRetentionForCopies * budget : budget)) break;
    window_.drop_first();
  }
  const EntryId base = window_.base();
  if (base.index != old_base) note_step(raft_core_compact(core_.get(), raft_ms(), base.term, base.index));
}

void Consensus::send_all(const RaftUpdate& update, bool ticking) {
  for (uint32_t i = 0; i < update.messages; ++i) {
    RaftMessage message = raft_core_message(core_.get(), i);
    if (message.type == kRaftNeedsSnapshot) {
      // A copy goes another way. The answers to heartbeats tell when it is needed, and when it has arrived.
      if (!ticking) continue;
      message.type = kRaftAppend;
      message.commit = view_.commit;
    } else if (message.type == kRaftAppendResult && message.rejected > 0) {
      message.log_index = std::min(window_.last().index, message.rejected - 1);
    } else if (message.type == kRaftVoteResult && message.pre_vote && !message.granted) {
      // libraft echoes the term that was proposed. A candidate with the best log and an old term would never
      // learn the new one, and nobody could win.
      message.term = std::max(message.term, view_.term);
    }
    send(message);
  }
}

void Consensus::send(RaftMessage message) {
  if (unsynced_ballots_ > 0) {
    // A leader's own ballot is synced before it wins, so these are from one that has been deposed.
    constexpr size_t kMaxHeld = 256;
    if (message.type != kRaftAppend && held_.size() < kMaxHeld) held_.push_back(message);
  } else if (message.count == 0) {
    member_.peers.send(message.peer, RaftFrame{message});
  } else if (member_.peers.linked(message.peer)) {
    send_entries(message);
  }
}

void Consensus::send_entries(RaftMessage message) {
  const size_t limit = member_.store.segment_bytes() / 4;
  for (uint64_t next = message.log_index + 1, end = next + message.count; next < end;) {
    message.log_index = next - 1;
    message.log_term = window_.id(next - 1).term;
    RaftFrame frame{message};
    for (size_t bytes = 0; next < end && bytes < limit; bytes += frame.entries.back().size()) {
      frame.entries.push_back(window_.bytes(next++));
    }
    member_.peers.send(message.peer, std::move(frame));
    // One that is short of room may drop them all, at every heartbeat.
    if (const Report* report = member_.peers.report(message.peer); report && !report->has_room) return;
  }
}

}  // namespace tenace::group
