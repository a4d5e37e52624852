#pragma once

#include <functional>
#include <vector>

#include "store/body_cache.h"
#include "store/journal.h"
#include "store/log_fetcher.h"
#include "store/scratch.h"

namespace tenace {

// Keeps the newest payloads in memory, up to a budget, and finds the others again: persistent ones in the
// log, non-persistent ones in scratch files. Engine thread only; its files belong to the read lane.
class Bodies {
 public:
  Bodies(Journal& journal, const StoreOptions& options)
      : journal_(journal), budget_bytes_(options.cache_bytes), log_(journal, options.open_segments) {}

  // Fails with 2056 if a non-persistent payload of this size fits neither in memory nor on disk.
  Status check_room(size_t payload_bytes) const;
  void add(Slot slot, SharedBytes payload);
  void read(Slot slot, std::function<void(Result<SharedBytes>)> done);
  const SharedBytes* find_in_memory(Slot slot) const { return cache_.find(slot); }
  // Before the table releases the slot.
  void release(Slot slot);

  // Hands the payloads that are to leave memory to the read lane.
  void flush();
  void tick();
  void close_reclaimed_files() { log_.close_reclaimed_files(); }

  bool has_unflushed() const { return !spills_.empty(); }
  size_t spilling_bytes() const { return spilling_bytes_; }
  size_t cached_bytes() const { return cache_.bytes() + spilling_bytes_; }
  uint64_t scratch_bytes() const { return cells_.bytes(); }
  bool scratch_failing() const { return !scratch_status_.ok(); }

 private:
  struct Spill {
    Slot slot;
    MessageNumber number;
    ScratchCell cell;
    SharedBytes payload;
  };

  void evict(bool may_spill);
  void finish_spills(const std::vector<Spill>& spills, const Status& status);

  Journal& journal_;
  const size_t budget_bytes_;
  BodyCache cache_;
  ScratchCells cells_;
  std::vector<Spill> spills_;
  size_t spilling_bytes_ = 0;
  Status scratch_status_;  // Of the last write.

  LogFetcher log_;
  ScratchFiles scratch_{journal_.directory};  // The read lane's.
};

}  // namespace tenace
