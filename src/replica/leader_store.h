#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "replica/consensus.h"
#include "replica/repairer.h"

namespace tenace::group {

// The store as the leader's engine sees it. What the engine stages and commits gathers in one entry, which is
// proposed when somebody waits for it. A commit is answered when its entry is applied.
//
// A *reign* is the time of one engine. It starts with an entry that backs out all that is staged, and ends
// when the member stops leading, or resigns.
class LeaderStore final : public DiskStore {
 public:
  // With more entries than this under way, the next waits and grows.
  static constexpr uint64_t kEntriesUnderWay = 2;

  LeaderStore(const Member& member, Consensus& consensus, Repairer& repairer)
      : member_(member), consensus_(consensus), repairer_(repairer) {}

  // Ends the reign if the lead is lost, and answers what has been applied.
  void follow_consensus();
  // If it leads, and the last reign's engine is gone.
  void begin_if_possible();
  // Proposes what has gathered, and ends the reign.
  void resign();
  // Once a heartbeat.
  void propose_leftovers();
  // While it serves. Returns the index of an entry that is proposed now.
  uint64_t propose_now();

  bool serving() const;
  void attach();
  // The engine's slots keep their numbers until forget_engine(), since it looks them up while it is
  // destroyed.
  void detach();
  void forget_engine();

  Status recover(RecoveryVisitor& visitor) override;
  Result<Slot> add(Persistence persistence, std::string_view summary, SharedBytes payload) override;
  Result<Slot> add_from_reserve(std::string_view summary, SharedBytes payload) override;
  MessageNumber number(Slot slot) const override { return member_.store.disk().number(slot); }
  size_t stored_bytes(Slot slot) const override { return member_.store.disk().stored_bytes(slot); }
  void read(Slot slot, std::function<void(Result<SharedBytes>)> done) override;
  const SharedBytes* find_in_memory(Slot slot) const override;
  void commit(Transaction transaction, std::function<void()> durable) override;
  Status check_room() override { return secure_room(0); }
  void release(Slot slot) override;
  void flush() override;
  void tick() override {}  // The replica's own poll() does the idle work.
  bool congested() const override;
  void when_drained(std::function<void()> drained) override;
  bool busy() const override;
  Status close(const std::vector<KeptMessage>&) override { return {}; }
  StoreStats stats() const override;

 private:
  struct Reign {
    EntryId first;
    MessageNumber next_number = 0;
    LogEntry entry;     // The next.
    std::string bytes;  // Its pieces.
    bool awaited = false;
    // Each runs once that entry is applied.
    std::deque<std::pair<uint64_t, std::function<void()>>> commits;
    std::vector<std::function<void()>> drain_waiters;
    // They are kept here, so that nothing of the engine's outlasts the reign.
    std::map<uint64_t, std::function<void(Result<SharedBytes>)>> reads;
  };

  bool usable() const { return attached_ && reign_.has_value(); }
  bool majority_has_room() const;
  Status secure_room(size_t bytes);
  Result<MessageNumber> take_number();
  Result<Slot> stage(std::string_view summary, SharedBytes payload);
  bool numbers_run_low() const;
  void propose_if_full();
  void propose();

  const Member& member_;
  Consensus& consensus_;
  Repairer& repairer_;
  std::optional<Reign> reign_;
  bool attached_ = false;
  bool engine_is_leaving_ = false;
  uint64_t commits_ = 0;
  uint64_t reads_ = 0;
};

}  // namespace tenace::group
