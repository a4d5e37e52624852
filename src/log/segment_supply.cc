#include "log/segment_supply.h"

namespace tenace {

Status SegmentSupply::adopt(SegmentNumber current) {
  TENACE_ASSIGN(const std::vector<std::string> names, directory_.files.list(directory_.root));
  next_segment_ = current;
  for (const SegmentNumber segment : numbered_files(names, kSegmentPrefix)) {
    if (segment != next_segment_) continue;
    TENACE_ASSIGN(ready_[segment],
                  directory_.files.open(directory_.segment_path(segment), OpenMode::kDirect));
    ++next_segment_;
  }
  for (const uint64_t number : numbered_files(names, kSparePrefix)) {
    next_spare_ = number + 1;
    // A spare is never synced, so a crash may have taken its space away.
    const std::string path = directory_.path(kSparePrefix, number);
    const Status status = directory_.allocate_spare(path);
    if (status.ok()) spares_.push_back({path});
    if (status.reason() != kDiskFull) TENACE_TRY(status);
  }
  return {};
}

std::shared_ptr<File> SegmentSupply::file(SegmentNumber segment) const {
  const auto found = ready_.find(segment);
  return found == ready_.end() ? nullptr : found->second;
}

void SegmentSupply::replenish(SegmentNumber writing, Position wanted, bool fill) {
  while (!ready_.empty() && ready_.begin()->first < writing) ready_.erase(ready_.begin());
  if (limit() >= wanted && !activation_failed_) exhausted_ = paused_ = false;
  if (working_ || awaits_removal_ || jobs_.failed()) return;
  if (next_segment_ <= writing + kSegmentsAhead && spare_count() > 0 && !(activation_failed_ && paused_)) {
    start_activation(fill);
  } else if (limit() < wanted && !paused_) {
    start_allocation();
  }
}

Status SegmentSupply::secure(Position needed) {
  const size_t before = spares_.size();
  Status status;
  while (status.ok() && limit() < needed) {
    const std::string path = new_spare_path();
    status = directory_.allocate_spare(path);
    if (status.ok()) spares_.push_back({path});
  }
  // A message that is too large for the disk must not leave it full.
  for (; !status.ok() && spares_.size() > before; spares_.pop_back()) {
    TENACE_TRY(directory_.files.remove(spares_.back().path));
  }
  return status;
}

std::optional<std::string> SegmentSupply::give_up(Position needed) {
  if (limit() - directory_.segment_bytes < needed) return std::nullopt;
  if (spares_.empty()) {
    if (activating_ || ready_.erase(next_segment_ - 1) == 0) return std::nullopt;
    awaits_removal_ = true;
    return directory_.segment_path(--next_segment_);
  }
  std::string path = std::move(spares_.back().path);
  spares_.pop_back();
  return path;
}

void SegmentSupply::start_activation(bool fill) {
  if (!activating_) {
    activating_ = std::move(spares_.front());
    spares_.pop_front();
  }
  working_ = true;
  jobs_.run(
      Lane::kBackground,
      [this, spare = *activating_, segment = next_segment_, fill] {
        return directory_.activate(spare.path, segment, fill && !spare.written);
      },
      [this](Result<std::unique_ptr<File>> file) {
        working_ = false;
        activation_failed_ = !file.ok();
        if (!file.ok()) return note_failure(file.error());
        ready_[next_segment_++] = std::move(*file);
        activating_.reset();
      });
}

void SegmentSupply::start_allocation() {
  working_ = true;
  const std::string path = new_spare_path();
  jobs_.run(
      Lane::kBackground, [this, path] { return directory_.allocate_spare(path); },
      [this, path](const Status& status) {
        working_ = false;
        if (!status.ok()) return note_failure(status.error());
        spares_.push_back({path});
      });
}

void SegmentSupply::note_failure(const Error& error) {
  if (!is_shortage(error.reason)) return jobs_.fail(error);
  exhausted_ = true;
  paused_ = true;
}

}  // namespace tenace
