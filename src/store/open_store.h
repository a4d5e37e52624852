#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/executor.h"
#include "base/file_system.h"
#include "base/histogram.h"
#include "base/logger.h"
#include "base/random.h"
#include "store/store.h"

namespace tenace {

inline constexpr uint32_t kDefaultSegmentBytes = 4 << 20;
inline constexpr size_t kDefaultCacheBytes = 32 << 20;

// Makes an empty store in `directory`, durably. The directory must be missing or empty, and its parent must
// exist. `segment_bytes` is a power of two from 64 KiB to 64 MiB, and is fixed for the life of the store.
Status create_store(FileSystem& files, const std::string& directory, Random& random,
                    uint32_t segment_bytes = kDefaultSegmentBytes);

struct StoreOptions {
  // Bodies of either kind leave memory beyond this.
  size_t cache_bytes = kDefaultCacheBytes;
  // Runs once, on the engine thread, after a write or sync has failed. Nothing more is acknowledged, and
  // busy() may stay true: the host must end the process without a clean stop.
  std::function<void(const Error&)> on_fatal;
  // How many segment files may stay open for gets. At least 1.
  size_t open_segments = 8;
};

struct StoreStats {
  // Since the store was opened.
  uint64_t commits = 0;
  uint64_t log_syncs = 0;  // One for each batch.
  uint64_t log_bytes_written = 0;
  uint64_t checkpoints = 0;
  uint64_t relocated_bytes = 0;
  uint64_t body_reads = 0;  // Those that missed the cache.
  LatencyHistogram sync_latency;
  // Now.
  uint64_t log_bytes = 0;  // On disk, with the reserve.
  uint64_t live_bytes = 0;
  uint64_t cached_bytes = 0;
  uint64_t scratch_bytes = 0;
  bool disk_full = false;
  uint32_t segment_bytes = 0;
};

class DiskStore : public Store {
 public:
  virtual StoreStats stats() const = 0;
};

// Touches no file before recover(). The caller holds the queue manager's lock, and stops the executor before
// it destroys the store. recover() and close() do their I/O on the calling thread.
std::unique_ptr<DiskStore> open_store(FileSystem& files, std::string directory, Executor& executor,
                                      Logger& logger, StoreOptions options = {});

}  // namespace tenace
