#include <fmt/core.h>

#include "store/kept_file.h"
#include "store/log_store.h"
#include "store/replay.h"

namespace tenace {
namespace {

constexpr std::string_view kDiscardedPrefix = "discarded-";
constexpr size_t kMaxDiscardedFiles = 16;

}  // namespace

Status LogStore::recover(RecoveryVisitor& visitor) {
  Status status = open([&](Replay& replay) { return load_messages(replay, visitor); }, &visitor);
  if (status.reason() == kDamaged) {
    return Error{kDamaged,
                 "the store is damaged: " + status.error().text +
                     ". 'tenace verify' lists all the damage; 'tenace restore' brings a backup back, and "
                     "'tenace salvage' copies what is readable"};
  }
  return status;
}

// All the reading comes first, so a store that is refused is left as it was.
Status LogStore::open(const std::function<Status(Replay&)>& load_messages, RecoveryVisitor* visitor) {
  TENACE_CHECK(!journal_.has_value());
  TENACE_TRY(sync_what_a_crash_left());
  TENACE_ASSIGN(LoadedCheckpoint loaded, load_checkpoint(files_, root_));
  const auto harmless = [this](const Error& error) {
    logger_.warning("TEN1003",
                    error.text + ". The store has this information twice, so nothing is lost by it");
  };
  if (!loaded.problem.ok()) harmless(loaded.problem.error());

  Checkpoint& checkpoint = loaded.checkpoint;
  Journal& journal = journal_.emplace(
      LogDirectory{files_, root_, checkpoint.identity, checkpoint.segment_bytes}, jobs_, logger_);
  bodies_.emplace(journal, options_);
  relocator_.emplace(journal);
  checkpointer_.emplace(journal, [this] { bodies_->close_reclaimed_files(); });
  checkpointer_->resume(checkpoint.sequence, checkpoint.cursor.position, loaded.stale_copy);

  Replay replay(journal.directory, std::move(checkpoint), {.on_harmless = harmless});
  TENACE_ASSIGN(const LogEnd end, replay.read_tail());
  journal.state = std::move(replay.state());
  journal.next_number = replay.next_number();
  journal.history = std::move(replay.history());
  for (const auto& [number, segment] : replay.segments()) {
    journal.table.segment(number).slots.resize(segment.ordinals);
  }
  TENACE_TRY(load_messages(replay));
  TENACE_TRY(report_strays());

  TENACE_TRY(wipe_scratch(journal.directory));
  TENACE_ASSIGN(const bool kept_is_damaged, load_kept(visitor));
  TENACE_TRY(keep_discarded_tail(end));
  TENACE_TRY(journal.supply.adopt(journal.directory.segment_of(end.cursor.position)));
  // The marker also overwrites a torn batch, which no later crash can then complete.
  journal.log.resume(end.cursor, end.proven && end.discarded.empty());
  // Damage to a member's last batch looks like a torn write, and would lose what it has promised the others.
  if (journal.history && !end.discarded.empty()) {
    Membership membership = journal.history->membership();
    membership.standing = std::min(membership.standing, Standing::kDoubtful);
    journal.save(std::move(membership));
  }
  journal.log.mark();
  running_ = true;
  TENACE_TRY(settle());
  TENACE_TRY(retire_kept_file(journal.directory, kept_is_damaged));
  jobs_.use(executor_);
  return {};
}

// After a kill, the cache may hold writes that were never synced. What recovery reports must be durable.
Status LogStore::sync_what_a_crash_left() {
  TENACE_ASSIGN(const std::vector<std::string> names, files_.list(root_));
  std::vector<std::string> suspects(std::begin(kCheckpointNames), std::end(kCheckpointNames));
  // Names sort by number, and the writer is never further than this from the last segment.
  size_t segments = 0;
  for (auto name = names.rbegin(); name != names.rend() && segments <= SegmentSupply::kSegmentsAhead;
       ++name) {
    if (!name->starts_with(kSegmentPrefix)) continue;
    suspects.push_back(*name);
    ++segments;
  }
  for (const std::string& name : suspects) {
    const auto file = files_.open(root_ + "/" + name, OpenMode::kRead);
    if (file.reason() == kNoSuchFile) continue;
    TENACE_TRY(file);
    TENACE_TRY((*file)->sync());
  }
  return files_.sync_directory(root_);
}

Slot LogStore::load_piece(const Replay& replay, const PlacedPiece& piece, Stage stage,
                          uint32_t backout_count) {
  Journal& journal = *journal_;
  const SegmentNumber segment = journal.directory.segment_of(piece.extent.position);
  MessageTable::Segment& listed = journal.table.segment(segment);
  if (listed.users == 0) listed.indexed = replay.has_final_index(segment);
  if (backout_count > 0) journal.backouts[piece.head.number] = backout_count;
  return journal.table.add_piece(piece, stage);
}

Status LogStore::load_messages(Replay& replay, RecoveryVisitor& visitor) {
  Journal& journal = *journal_;
  if (journal.history) {
    return Error{MQRC_OPTIONS_ERROR,
                 root_ +
                     " is the store of a member of a group, and no group is "
                     "configured. Restore the NativeHA stanzas of qm.ini, or run 'tenace group leave'"};
  }
  for (const auto& [key, value] : journal.state) TENACE_TRY(visitor.state(key.first, key.second, value));
  std::map<MessageNumber, std::vector<Slot>> long_messages;
  const auto take = [&](const PlacedPiece& piece, bool committed, uint32_t backout_count) -> Status {
    if (!committed) return {};
    const Slot slot = load_piece(replay, piece, Stage::kLive, backout_count);
    if (piece.head.count > 1) {
      std::vector<Slot>& slots = long_messages[piece.head.number];
      slots.resize(std::max<size_t>(slots.size(), piece.head.count), kNoSlot);
      slots[piece.head.index] = slot;
    }
    if (piece.head.index > 0) return {};
    return visitor.message({slot, Persistence::kPersistent, piece.head.summary, backout_count});
  };
  TENACE_TRY(replay.read_pieces(take));
  for (auto& [number, slots] : long_messages) {
    if (std::ranges::count(slots, kNoSlot) > 0) {
      return Error{kDamaged, fmt::format("a part of message {} is missing from {}", number, root_)};
    }
    journal.table.join(std::move(slots));
  }
  return {};
}

// A file that the checkpoint does not mention is never removed on that ground.
Status LogStore::report_strays() {
  TENACE_ASSIGN(const std::vector<std::string> names, files_.list(root_));
  const auto& known = journal_->table.segments();
  for (const SegmentNumber segment : numbered_files(names, kSegmentPrefix)) {
    if (segment > known.rbegin()->first || known.contains(segment)) continue;
    logger_.warning("TEN1004",
                    journal_->directory.segment_path(segment) + " is no part of the log. It is left alone");
  }
  return {};
}

// True if the file is damaged.
Result<bool> LogStore::load_kept(RecoveryVisitor* visitor) {
  bool damaged = false;
  size_t purged = 0;
  const auto take = [&](const KeptRecord& record) -> Status {
    if (visitor == nullptr) {
      ++purged;
      return {};
    }
    skip_numbers_below(record.number + 1);
    const Slot slot = journal_->table.add_in_memory(record.number, record.payload.size());
    bodies_->add(slot, record.payload);
    TENACE_TRY(settle());
    return visitor->message({slot, Persistence::kNotPersistent, record.summary, record.backout_count});
  };
  TENACE_TRY(read_kept_file(journal_->directory, take, [&](const Error& error) {
    damaged = true;
    logger_.error("TEN1005", error.text + ". The file is set aside as kept.damaged");
    return Status();
  }));
  if (purged > 0) {
    logger_.warning("TEN1012", fmt::format("{} non-persistent messages that NPMCLASS(HIGH) had kept are "
                                           "purged, since a group never holds them over a stop",
                                           purged));
  }
  return damaged;
}

Status LogStore::keep_discarded_tail(const LogEnd& end) {
  if (end.discarded.empty()) return {};
  const LogDirectory& directory = journal_->directory;
  TENACE_ASSIGN(const std::vector<std::string> names, files_.list(root_));
  const std::vector<uint64_t> earlier = numbered_files(names, kDiscardedPrefix);
  for (size_t i = 0; i + kMaxDiscardedFiles <= earlier.size(); ++i) {
    TENACE_TRY(files_.remove(directory.path(kDiscardedPrefix, earlier[i])));
  }
  const std::string path = directory.path(kDiscardedPrefix, earlier.empty() ? 1 : earlier.back() + 1);
  Status status = write_and_sync(files_, path, end.discarded);
  if (const auto spares = numbered_files(names, kSparePrefix);
      status.reason() == kDiskFull && !spares.empty()) {
    TENACE_TRY(files_.remove(directory.path(kSparePrefix, spares.back())));
    status = write_and_sync(files_, path, end.discarded);
  }
  if (status.reason() != kDiskFull) TENACE_TRY(status);
  TENACE_TRY(files_.sync_directory(root_));
  logger_.warning("TEN1002", describe_discarded_tail(directory, end) +
                                 (status.ok() ? ". Its bytes are kept in " + path
                                              : ". There is no room to keep its bytes"));
  return {};
}

Status LogStore::checkpoint_now() {
  TENACE_TRY(settle());
  const uint64_t before = journal_->counters.checkpoints;
  if (!journal_->log.awaited()) checkpointer_->start();
  TENACE_TRY(settle());
  if (journal_->counters.checkpoints > before) return {};
  return Error{kDiskFull, "there is no room for a checkpoint in " + root_ + ". Free some disk space"};
}

Status LogStore::close(const std::vector<KeptMessage>& keep) {
  TENACE_TRY(jobs_.status());
  TENACE_CHECK(!busy());
  jobs_.use(nullptr);
  journal_->log.mark();
  TENACE_TRY(settle());
  checkpointer_->start_if_behind();
  TENACE_TRY(settle());
  if (journal_->log.backlog_bytes() > 0)
    return Error{kDiskFull, "the end of the log has no room in " + root_};
  Status saved = save_kept(keep);
  TENACE_TRY(wipe_scratch(journal_->directory));
  return saved;
}

Status LogStore::save_kept(const std::vector<KeptMessage>& keep) {
  KeptWriter writer(journal_->directory);
  Status status;
  for (const KeptMessage& message : keep) {
    bodies_->read(message.slot, [&](const Result<SharedBytes>& payload) {
      if (!payload.ok()) return logger_.error("TEN1005", payload.error().text + ". It is not kept");
      status = writer.add({number(message.slot), message.backout_count, message.summary, *payload});
    });
    jobs_.drain();
    if (!status.ok()) break;
  }
  if (status.ok()) status = writer.finish();
  if (status.ok()) return {};
  TENACE_TRY(writer.abandon());
  return Error{status.reason(), "the NPMCLASS(HIGH) messages could not be kept: " + status.error().text};
}

}  // namespace tenace
