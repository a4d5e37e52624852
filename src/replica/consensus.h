#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "replica/entry_window.h"
#include "replica/member.h"

namespace tenace::group {

// Runs libraft over the member's store and links. libraft decides who leads and what is committed. This
// writes what it asks to have written, and lets nothing leave before what it promises is synced.
//
// While it is stopped the member neither votes nor acknowledges, and to the others it might as well be down.
class Consensus {
 public:
  static constexpr uint32_t kMaxEntriesInFlight = 32;

  // `on_synced` runs when a sync may have let more be applied.
  Consensus(const Member& member, std::function<void()> on_synced)
      : member_(member), on_synced_(std::move(on_synced)) {}

  // Once. It reads the pending entries back, and waits for the files.
  Status load();
  // Once all that the store has written is synced, so not inside this call.
  void start();
  void stop();
  // After the store has been rebased, and while this is stopped.
  void rebased() { window_.reset(member_.store.history().applied()); }
  bool running() const { return core_ != nullptr; }
  bool stopped() const { return !running() && !starting_; }

  // It then votes for no log that is older than this, its own included.
  void set_floor(EntryId floor) { floor_ = floor; }
  EntryId floor() const { return floor_; }

  Status receive(MemberId from, const RaftFrame& frame);
  void tick();
  // Starts an election without waiting for the timer, if the others' reports show that it would win.
  void campaign_if_best();
  // Applies what is committed and synced here, and lets old entries go, those after `wanted` reluctantly.
  void apply(std::optional<uint64_t> wanted);

  uint64_t term() const { return member_.store.membership().term; }
  bool leading() const { return view_.leading; }
  // kNobody if the last one is silent, or its link is down.
  MemberId leader() const;
  bool in_sync() const;
  const EntryWindow& window() const { return window_; }
  uint64_t synced() const { return running() ? view_.stored : member_.store.history().applied().index; }
  uint64_t committed() const { return running() ? view_.commit : member_.store.history().applied().index; }

  // The rest are for a leader.

  bool can_propose() const { return leading() && !view_.transferring; }
  // The store has its pieces, which `pieces` encodes. It gives the entry its id.
  void propose(LogEntry entry, std::string_view pieces);
  uint64_t match(MemberId member) const { return running() ? raft_core_match(core_.get(), member) : 0; }
  // Whether entries have lately failed to bring the member up to date.
  bool take_need_for_copy(MemberId member) { return std::exchange(needs_copy_[member], false); }
  // Of one that has every entry.
  void transfer_to(MemberId member);

 private:
  struct Destroy {
    void operator()(RaftCore* core) const { raft_core_destroy(core); }
  };

  uint64_t raft_ms() const;
  Status receive_entries(RaftMessage message, const std::vector<std::string_view>& encoded);
  Result<std::vector<FullEntry>> decode_entries(const RaftMessage& message,
                                                const std::vector<std::string_view>& encoded) const;
  bool screen(RaftMessage& message);
  void note_step(const RaftUpdate& update);
  void write(LogEntry entry, std::string_view pieces);
  void await_sync(uint64_t first_new_index);
  void finish_sync();
  void send_all(const RaftUpdate& update, bool ticking = false);
  void send(RaftMessage message);
  void send_entries(RaftMessage message);

  const Member& member_;
  const std::function<void()> on_synced_;
  std::unique_ptr<RaftCore, Destroy> core_;
  RaftView view_{};
  EntryWindow window_;
  EntryId floor_;
  uint64_t run_ = 0;  // Rises at each stop, so that what an earlier run waits for is ignored.
  bool starting_ = false;

  std::deque<uint64_t> syncs_;  // For each that is awaited, the last entry that it will prove.
  size_t unsynced_ballots_ = 0;
  std::vector<RaftMessage> held_;  // Until the ballot is synced.

  int64_t heard_until_ms_ = 0;
  int64_t in_sync_until_ms_ = 0;
  int64_t quiet_until_ms_ = 0;
  std::vector<uint8_t> needs_copy_ = std::vector<uint8_t>(member_.peers.size() + 1);
};

}  // namespace tenace::group
