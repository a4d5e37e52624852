#include "store/log_store.h"

namespace tenace {

LogStore::LogStore(FileSystem& files, std::string root, Executor* executor, Logger& logger,
                   StoreOptions options)
    : files_(files),
      root_(std::move(root)),
      executor_(executor),
      logger_(logger),
      options_(std::move(options)),
      jobs_([this](Lane lane) { after_job(lane); },
            [this](const Error& error) {
              if (jobs_.blocking()) return;  // The call that is waiting returns the error.
              logger_.error("TEN1001",
                            "The store has failed: " + error.text +
                                ". Nothing more is acknowledged, and calls under way may or may not "
                                "have taken effect. Check the disk, then start the queue manager");
              if (options_.on_fatal) options_.on_fatal(error);
            }) {}

// Relocation must still have room afterwards, or a few small reports would pin each segment for good.
Status LogStore::secure_room_in_reserve(size_t bytes) {
  return secure_up_to(
      journal_->horizon(Journal::kRoomForCommits, bytes + 2 * journal_->directory.batch_limit()));
}

Status LogStore::secure_up_to(Position horizon) {
  TENACE_TRY(jobs_.status());
  const Status status = journal_->supply.secure(horizon);
  if (status.ok()) return {};
  if (!std::exchange(refusing_, true)) {
    logger_.warning("TEN1008", "Persistent puts are refused until there is room, and gets still work: " +
                                   status.error().text);
  }
  return Error{kDiskFull,
               "the log has no room (" + status.error().text + "). Get some messages or free disk space"};
}

Slot LogStore::stage(std::string_view summary, SharedBytes payload) {
  const Slot slot = journal_->stage(journal_->next_number++, summary, payload.view());
  bodies_->add(slot, std::move(payload));
  return slot;
}

Result<Slot> LogStore::add(Persistence persistence, std::string_view summary, SharedBytes payload) {
  if (persistence == Persistence::kPersistent) {
    TENACE_TRY(secure_room(summary.size() + payload.size()));
    return stage(summary, std::move(payload));
  }
  TENACE_TRY(bodies_->check_room(payload.size()));
  const Slot slot = journal_->table.add_in_memory(journal_->next_number++, payload.size());
  bodies_->add(slot, std::move(payload));
  return slot;
}

Result<Slot> LogStore::add_from_reserve(std::string_view summary, SharedBytes payload) {
  TENACE_TRY(secure_room_in_reserve(summary.size() + payload.size()));
  return stage(summary, std::move(payload));
}

Status LogStore::import(MessageNumber number, std::string_view summary, std::string_view payload,
                        uint32_t backout_count) {
  TENACE_TRY(secure_room(summary.size() + payload.size()));
  skip_numbers_below(number + 1);
  const Slot slot = journal_->stage(number, summary, payload);
  Transaction transaction{.adds = {slot}};
  if (backout_count > 0) transaction.backouts = {slot};
  journal_->commit(std::move(transaction), backout_count);
  return settle();
}

Status LogStore::import(const StateMap& state, MessageNumber next_number) {
  Transaction transaction;
  size_t bytes = 0;
  for (const auto& [key, value] : state) {
    transaction.changes.push_back({key.first, key.second, value});
    bytes += key.second.size() + value.size();
  }
  TENACE_TRY(secure_room(bytes));
  skip_numbers_below(next_number);
  journal_->commit(std::move(transaction));
  return settle();
}

void LogStore::skip_numbers_below(MessageNumber next) {
  journal_->next_number = std::max(journal_->next_number, next);
}

void LogStore::read(Slot slot, std::function<void(Result<SharedBytes>)> done) {
  bodies_->read(slot, std::move(done));
}

void LogStore::commit(Transaction transaction, std::function<void()> durable) {
  if (transaction.empty()) return journal_->log.in_turn(std::move(durable));
  journal_->commit(std::move(transaction));
  journal_->log.when_durable(std::move(durable));
}

void LogStore::release(Slot slot) {
  bodies_->release(slot);
  journal_->table.release(slot);
}

void LogStore::flush() {
  bodies_->flush();
  if (!running_ || jobs_.failed()) return;
  if (journal_->open_segment() != reviewed_segment_) review(false);
  write_log();
  replenish();
}

void LogStore::write_log() {
  // In its last segment the log waits for the checkpoint under way. Were it to run to the end, the next
  // checkpoint could not get into the log, and nothing would ever be reclaimed.
  if (checkpointer_->writing() && journal_->supply.limit() < journal_->horizon(1)) return;
  journal_->log.flush();
}

void LogStore::replenish() {
  Journal& journal = *journal_;
  journal.supply.replenish(journal.directory.segment_of(journal.log.durable()),
                           journal.horizon(journal.room_wanted), journal.log.batches_are_small());
}

void LogStore::review(bool idle) {
  reviewed_segment_ = journal_->open_segment();
  journal_->table.extend_to(reviewed_segment_);
  checkpointer_->review(idle);
  if (!jobs_.blocking()) relocator_->review();
}

void LogStore::after_job(Lane lane) {
  if (!running_ || jobs_.failed()) return;
  if (lane == Lane::kBackground) review(false);
  // An open batch waits for the engine's flush(), so that the commits which this job set off can join it.
  if (journal_->log.backlog_bytes() > 0 || jobs_.blocking()) write_log();
  replenish();
  if (drain_waiters_.empty() || congested()) return;
  for (const std::function<void()>& drained : std::exchange(drain_waiters_, {})) drained();
}

void LogStore::tick() {
  if (jobs_.failed()) return;
  Journal& journal = *journal_;
  const bool idle = std::exchange(commits_at_tick_, journal.counters.commits) == journal.counters.commits;
  idle_ticks_ = idle ? std::min(idle_ticks_ + 1, kIdleTicksBeforeShrinking) : 0;
  if (refusing_ && journal.supply.limit() >= journal.horizon(Journal::kRoomWanted)) {
    refusing_ = false;
    logger_.info("TEN1009", "The log has room again");
  }
  journal.supply.retry();
  checkpointer_->retry();
  relocator_->retry();
  bodies_->tick();
  if (!journal.log.awaited()) journal.log.mark();
  review(idle);
  if (idle_ticks_ == kIdleTicksBeforeShrinking) shrink();
  flush();
}

void LogStore::shrink() {
  if (!checkpointer_->idle()) return;  // It may have given a file up, and not queued its removal yet.
  std::vector<std::string> surplus;
  while (auto path = journal_->supply.give_up(journal_->horizon(journal_->room_wanted)))
    surplus.push_back(*path);
  if (surplus.empty()) return;
  jobs_.run(
      Lane::kBackground,
      [this, surplus]() -> Status {
        for (const std::string& path : surplus) TENACE_TRY(files_.remove(path));
        return {};
      },
      [this](const Status& status) {
        if (!status.ok()) jobs_.fail(status.error());
      });
  journal_->supply.removal_queued();
}

size_t LogStore::stored_bytes(Slot slot) const {
  size_t bytes = 0;
  journal_->table.for_each_piece(slot, [&](Slot piece) { bytes += journal_->table[piece].size; });
  return bytes;
}

bool LogStore::congested() const {
  const uint64_t limit = kMaxBacklogSegments * journal_->directory.segment_bytes;
  return journal_->log.backlog_bytes() > limit || bodies_->spilling_bytes() > limit ||
         checkpointer_->overdue();
}

void LogStore::when_drained(std::function<void()> drained) {
  drain_waiters_.push_back(std::move(drained));
  if (!congested()) jobs_.defer([] {});
}

bool LogStore::busy() const {
  return jobs_.busy() || (running_ && (journal_->log.awaited() || bodies_->has_unflushed()));
}

Status LogStore::settle() {
  flush();
  jobs_.drain();
  return jobs_.status();
}

StoreStats LogStore::stats() const {
  if (!running_) return {};
  const Journal& journal = *journal_;
  const auto& segments = journal.table.segments();
  const SegmentNumber last_listed = segments.rbegin()->first;
  StoreStats stats = journal.counters;
  stats.log_syncs = journal.log.sync_count();
  stats.sync_latency = journal.log.sync_latency();
  stats.log_bytes_written = journal.log.bytes_written();
  stats.log_bytes =
      (segments.size() - 1 + journal.supply.segments_from(last_listed)) * journal.directory.segment_bytes;
  stats.live_bytes = journal.table.held_bytes();
  stats.segment_bytes = journal.directory.segment_bytes;
  stats.cached_bytes = bodies_->cached_bytes();
  stats.scratch_bytes = bodies_->scratch_bytes();
  stats.disk_full = refusing_ || bodies_->scratch_failing();
  return stats;
}

}  // namespace tenace
