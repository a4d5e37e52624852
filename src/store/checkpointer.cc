#include "store/checkpointer.h"

#include "store/segment_index.h"

namespace tenace {

void Checkpointer::resume(uint64_t sequence, Position position, std::optional<size_t> stale_copy) {
  sequence_ = sequence;
  position_ = position;
  stale_copy_ = stale_copy;
}

size_t Checkpointer::reclaimable_segments() const {
  const SegmentNumber open = journal_.open_segment();
  return std::ranges::count_if(journal_.table.segments(), [&](const auto& listed) {
    return listed.first < open && listed.second.users == 0;
  });
}

void Checkpointer::review(bool idle) {
  if (phase_ != Phase::kIdle || paused_) return;
  const bool short_of_room =
      journal_.supply.exhausted() || journal_.supply.limit() < journal_.horizon(Journal::kRoomForCommits);
  const size_t enough = idle || short_of_room ? 1 : kIntervalSegments;
  if (stale_copy_ || tail_segments() >= (idle ? 1 : kIntervalSegments) || reclaimable_segments() >= enough)
    start();
}

void Checkpointer::start_if_behind() {
  if (phase_ == Phase::kIdle && (journal_.log.end() != position_ || reclaimable_segments() > 0)) start();
}

void Checkpointer::start() {
  TENACE_CHECK(phase_ == Phase::kIdle);
  const auto plan = std::make_shared<Plan>();
  plan->checkpoint = {.identity = journal_.directory.identity,
                      .segment_bytes = journal_.directory.segment_bytes,
                      .sequence = ++sequence_,
                      .cursor = journal_.log.cut(),
                      .next_number = journal_.next_number,
                      .state = journal_.state,
                      .backouts = journal_.backouts,
                      .history = journal_.history};
  plan->first_copy = stale_copy_.value_or(0);
  plan_segments(*plan);
  if (lacks_space_) {
    // If the checkpoint will free segments, the log can do with the one that it is in until then.
    const bool frees = !plan->reclaims.empty();
    plan->file_to_remove =
        journal_.supply.give_up(frees ? plan->checkpoint.cursor.position + 1 : journal_.horizon(1));
  }

  phase_ = Phase::kAwaitingLog;
  journal_.log.when_durable([this, plan] {
    phase_ = Phase::kWriting;
    journal_.jobs.run(
        Lane::kBackground, [&directory = journal_.directory, plan] { return carry_out(directory, *plan); },
        [this, plan](const Status& status) { finish(*plan, status); });
    journal_.supply.removal_queued();
  });
}

void Checkpointer::plan_segments(Plan& plan) {
  const SegmentNumber open = journal_.open_segment();
  journal_.table.extend_to(open);
  size_t spares = journal_.supply.spare_count();
  for (const auto& listed : journal_.table.segments()) {
    const SegmentNumber number = listed.first;
    MessageTable::Segment& segment = journal_.table.segment(number);
    plan.checkpoint.segments.push_back({number, static_cast<uint32_t>(segment.slots.size()), segment.indexed,
                                        Bitmap(segment.held.bytes()), Bitmap(segment.staged.bytes())});
    if (number == open) {
      // Its index is written again with each checkpoint, until the segment is full.
      if (segment.held_bytes > 0) plan.index_entries[number] = segment.index_entries;
    } else if (segment.users == 0) {
      const bool reuse = spares++ < kMaxSpares || journal_.supply.exhausted();
      plan.reclaims.push_back({number, reuse ? journal_.supply.new_spare_path() : ""});
    } else if (!segment.index_entries.empty()) {
      plan.index_entries[number].swap(segment.index_entries);
      segment.slots.shrink_to_fit();
    }
  }
}

Status Checkpointer::carry_out(const LogDirectory& directory, Plan& plan) {
  if (plan.file_to_remove) {
    TENACE_TRY(directory.files.remove(*plan.file_to_remove));
    plan.index_entries.clear();
  }
  TENACE_TRY(write_indexes(directory, plan));
  TENACE_TRY(write_checkpoint(directory, plan.checkpoint, plan.first_copy));
  plan.written = true;
  return reclaim(directory, plan);
}

Status Checkpointer::write_indexes(const LogDirectory& directory, Plan& plan) {
  for (Checkpoint::Segment& segment : plan.checkpoint.segments) {
    const auto entries = plan.index_entries.find(segment.number);
    if (entries == plan.index_entries.end() || segment.held.none()) continue;
    const Status status = write_index(directory, segment.number, entries->second, segment.held);
    segment.indexed = status.ok();
    // Without the index, the next start reads the segment and writes the index then.
    if (!is_shortage(status.reason())) TENACE_TRY(status);
  }
  return plan.index_entries.empty() ? Status() : directory.files.sync_directory(directory.root);
}

Status Checkpointer::reclaim(const LogDirectory& directory, Plan& plan) {
  if (plan.reclaims.empty()) return {};
  FileSystem& files = directory.files;
  const auto pin = files.open(directory.path(kPinName), OpenMode::kRead);
  if (pin.reason() != kNoSuchFile) {
    TENACE_TRY(pin);
    TENACE_ASSIGN(const bool unpinned, (*pin)->try_lock(LockMode::kExclusive));
    if (!unpinned) return {};
  }
  for (Reclaim& reclaim : plan.reclaims) {
    const std::string path = directory.segment_path(reclaim.segment);
    TENACE_TRY(files.remove(directory.path(kIndexPrefix, reclaim.segment)));
    if (!reclaim.spare_path.empty()) {
      const Status status = files.rename(path, reclaim.spare_path);
      // It went before the last stop, or the directory has no room for the new name.
      if (status.reason() != kNoSuchFile && status.reason() != kDiskFull) TENACE_TRY(status);
      if (!status.ok()) reclaim.spare_path.clear();
    }
    if (reclaim.spare_path.empty()) TENACE_TRY(files.remove(path));
    reclaim.done = true;
  }
  return files.sync_directory(directory.root);
}

void Checkpointer::finish(const Plan& plan, const Status& status) {
  phase_ = Phase::kIdle;
  if (!status.ok() && !is_shortage(status.reason())) return journal_.jobs.fail(status.error());
  if (!plan.written && !lacks_space_) {
    journal_.logger.warning("TEN1007", "A checkpoint is put off: " + status.error().text);
  }
  paused_ = !status.ok() && (plan.written || lacks_space_);
  lacks_space_ = !plan.written;

  const SegmentNumber was_open = journal_.directory.segment_of(plan.checkpoint.cursor.position);
  for (const Checkpoint::Segment& segment : plan.checkpoint.segments) {
    if (segment.indexed && segment.number != was_open) journal_.table.segment(segment.number).indexed = true;
  }
  if (!plan.written) return;
  position_ = plan.checkpoint.cursor.position;
  stale_copy_.reset();
  ++journal_.counters.checkpoints;
  for (const Reclaim& reclaim : plan.reclaims) {
    paused_ = paused_ || !reclaim.done;
    if (!reclaim.done) continue;
    journal_.table.forget_segment(reclaim.segment);
    if (!reclaim.spare_path.empty()) journal_.supply.add({reclaim.spare_path, true});
  }
  if (!plan.reclaims.empty()) on_reclaimed_();
}

}  // namespace tenace
