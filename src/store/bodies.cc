#include "store/bodies.h"

namespace tenace {

Status Bodies::check_room(size_t payload_bytes) const {
  if (!scratch_failing() || cached_bytes() + payload_bytes <= budget_bytes_) return {};
  return Error{kDiskFull, "there is no room for more non-persistent messages (" +
                              scratch_status_.error().text + "). Get some messages or free disk space"};
}

void Bodies::add(Slot slot, SharedBytes payload) {
  const bool large = payload.size() > budget_bytes_ / 2;  // It must not push all the others out.
  if (journal_.table[slot].persistent() && (large || cache_.bytes() > budget_bytes_)) return;
  cache_.insert(slot, std::move(payload), large);
  evict(!scratch_failing());
}

void Bodies::evict(bool may_spill) {
  while (cache_.bytes() > budget_bytes_) {
    const Slot slot = cache_.oldest();
    MessageTable::Entry& entry = journal_.table[slot];
    if (entry.persistent()) {
      log_.note_eviction(journal_.directory.segment_of(entry.place));
      cache_.erase(slot);
      continue;
    }
    if (!may_spill) return;
    entry.stage = Stage::kSpilling;
    entry.place = cells_.allocate(entry.size);
    spills_.push_back({slot, entry.number, entry.place, *cache_.find(slot)});
    spilling_bytes_ += BodyCache::cost_of(entry.size);
    cache_.set_apart(slot);
  }
}

void Bodies::flush() {
  if (spills_.empty()) return;
  const auto spills = std::make_shared<const std::vector<Spill>>(std::exchange(spills_, {}));
  journal_.jobs.run(
      Lane::kRead,
      [this, spills]() -> Status {
        for (const Spill& spill : *spills)
          TENACE_TRY(scratch_.write(spill.cell, spill.number, spill.payload.view()));
        return {};
      },
      [this, spills](const Status& status) { finish_spills(*spills, status); });
}

void Bodies::finish_spills(const std::vector<Spill>& spills, const Status& status) {
  if (!status.ok() && !scratch_failing()) {
    journal_.logger.warning(
        "TEN1010",
        "Non-persistent messages cannot leave memory, so more are refused for now: " + status.error().text);
  }
  scratch_status_ = status;
  for (const Spill& spill : spills) {
    spilling_bytes_ -= BodyCache::cost_of(spill.payload.size());
    MessageTable::Entry& entry = journal_.table[spill.slot];
    if (entry.number != spill.number) continue;  // It was got meanwhile.
    if (status.ok()) {
      entry.stage = Stage::kSpilled;
      cache_.erase(spill.slot);
    } else {
      entry.stage = Stage::kInMemory;
      cells_.free(spill.cell);
      cache_.take_back(spill.slot);
    }
  }
}

void Bodies::read(Slot slot, std::function<void(Result<SharedBytes>)> done) {
  if (const SharedBytes* payload = cache_.find(slot)) return done(*payload);
  ++journal_.counters.body_reads;
  const MessageTable::Entry entry = journal_.table[slot];
  TENACE_CHECK(entry.stage != Stage::kFree);
  if (entry.persistent()) return log_.read(slot, std::move(done));
  journal_.jobs.run(
      Lane::kRead, [this, entry] { return scratch_.read(entry.place, entry.number, entry.size); },
      std::move(done));
}

void Bodies::release(Slot slot) {
  const MessageTable::Entry& entry = journal_.table[slot];
  // A write to the cell may still be due, but the lane does it before any write by the cell's next user.
  if (entry.stage == Stage::kSpilling || entry.stage == Stage::kSpilled) cells_.free(entry.place);
  cache_.erase(slot);
}

void Bodies::tick() {
  evict(true);
  if (cached_bytes() <= budget_bytes_) scratch_status_ = {};  // The next spill will tell.
  flush();
  std::vector<ScratchGap> gaps = cells_.take_gaps();
  if (gaps.empty()) return;
  journal_.jobs.run(
      Lane::kRead, [this, gaps = std::move(gaps)] { return scratch_.give_back(gaps); },
      [this](const Status& status) {
        if (!status.ok())
          journal_.logger.warning("TEN1011", "Scratch space stays in use: " + status.error().text);
      });
}

}  // namespace tenace
