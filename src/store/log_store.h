#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "log/log_reader.h"
#include "store/bodies.h"
#include "store/checkpointer.h"
#include "store/journal.h"
#include "store/open_store.h"
#include "store/relocator.h"

namespace tenace {

class Replay;

// As create_store(). With a history, it is a member's.
Status create_store_with(FileSystem& files, const std::string& directory, Random& random,
                         uint32_t segment_bytes, std::optional<History> history);

// The store on disk. log_store.cc serves the engine, and log_store_life.cc starts and stops.
class LogStore final : public DiskStore {
 public:
  // Puts wait while more than this is on its way to the log, or to scratch files.
  static constexpr uint64_t kMaxBacklogSegments = 2;
  static constexpr int kIdleTicksBeforeShrinking = 3;

  // Without an executor, every call waits for its files.
  LogStore(FileSystem& files, std::string root, Executor* executor, Logger& logger, StoreOptions options);

  Status recover(RecoveryVisitor& visitor) override;
  Result<Slot> add(Persistence persistence, std::string_view summary, SharedBytes payload) override;
  Result<Slot> add_from_reserve(std::string_view summary, SharedBytes payload) override;
  MessageNumber number(Slot slot) const override { return journal_->table[slot].number; }
  size_t stored_bytes(Slot slot) const override;
  void read(Slot slot, std::function<void(Result<SharedBytes>)> done) override;
  const SharedBytes* find_in_memory(Slot slot) const override { return bodies_->find_in_memory(slot); }
  void commit(Transaction transaction, std::function<void()> durable) override;
  Status check_room() override { return secure_room(0); }
  void release(Slot slot) override;
  void flush() override;
  void tick() override;
  bool congested() const override;
  void when_drained(std::function<void()> drained) override;
  bool busy() const override;
  Status close(const std::vector<KeptMessage>& keep) override;
  StoreStats stats() const override;

  // For copying into a new store that has no executor: adds a live message under the number it already has.
  Status import(MessageNumber number, std::string_view summary, std::string_view payload,
                uint32_t backout_count);
  Status import(const StateMap& state, MessageNumber next_number);

  // For MemberStore, which has its own way of staging and applying.

  // What recover() does, with `load_messages` to fill the table. With no `visitor`, kept messages are purged.
  Status open(const std::function<Status(Replay&)>& load_messages, RecoveryVisitor* visitor);
  Slot load_piece(const Replay& replay, const PlacedPiece& piece, Stage stage, uint32_t backout_count);
  // For a put, and for add_from_reserve(). They fail with 2056.
  Status secure_room(size_t bytes) {
    return secure_up_to(journal_->horizon(Journal::kRoomForReports, bytes));
  }
  Status secure_room_in_reserve(size_t bytes);
  // Without an executor.
  Status checkpoint_now();
  Journal& journal() { return *journal_; }
  const Journal& journal() const { return *journal_; }
  Bodies& bodies() { return *bodies_; }

 private:
  void skip_numbers_below(MessageNumber next);
  Status secure_up_to(Position horizon);
  Slot stage(std::string_view summary, SharedBytes payload);
  void after_job(Lane lane);
  void review(bool idle);
  void replenish();
  void write_log();
  void shrink();
  Status settle();

  Status sync_what_a_crash_left();
  Status load_messages(Replay& replay, RecoveryVisitor& visitor);
  Result<bool> load_kept(RecoveryVisitor* visitor);
  Status keep_discarded_tail(const LogEnd& end);
  Status report_strays();
  Status save_kept(const std::vector<KeptMessage>& keep);

  FileSystem& files_;
  const std::string root_;
  Executor* const executor_;
  Logger& logger_;
  const StoreOptions options_;
  Jobs jobs_;
  // From recover() on.
  std::optional<Journal> journal_;
  std::optional<Bodies> bodies_;
  std::optional<Checkpointer> checkpointer_;
  std::optional<Relocator> relocator_;

  bool running_ = false;  // Until then, nothing may be written to the log.
  std::vector<std::function<void()>> drain_waiters_;
  SegmentNumber reviewed_segment_ = 0;
  uint64_t commits_at_tick_ = 0;
  int idle_ticks_ = 0;
  bool refusing_ = false;
};

}  // namespace tenace
