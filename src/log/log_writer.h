#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/histogram.h"
#include "log/aligned_buffer.h"
#include "log/jobs.h"
#include "log/log_directory.h"
#include "log/segment_supply.h"

namespace tenace {

// Gathers records into batches and writes one batch at a time, each with its sync. So all that arrives during
// a sync shares the next one, and a crash can tear only the last batch. Engine thread only.
class LogWriter {
 public:
  LogWriter(const LogDirectory& directory, SegmentSupply& supply, Jobs& jobs)
      : directory_(directory), supply_(supply), jobs_(jobs) {}

  // `proven` is false if the last batch still needs a marker after it.
  void resume(Cursor end, bool proven);

  // Where a record with a payload of this size will lie, if it is the next to be appended.
  Position place(size_t payload_bytes);
  // The payload is `head`, then `body`, and must fit in a batch.
  Position append(RecordType type, std::string_view head, std::string_view body);

  // `done` runs once all that has been appended is durable: in the order of these calls, never inside one,
  // and never after a failure.
  void when_durable(std::function<void()> done);
  // As when_durable(), but waits only for the callbacks before it.
  void in_turn(std::function<void()> done);

  // Starts the next writes. A batch that is not full stays open for as long as nobody waits for it.
  void flush();
  // Closes the open batch, and returns the place after it.
  Cursor cut();
  // Adds an empty batch if the last one holds records: only a later batch tells damage from a torn write.
  void mark();

  Position end() const {
    return open_ ? cursor_.position + kBatchHeaderBytes + open_bytes_ : cursor_.position;
  }
  Position durable() const { return durable_; }
  size_t backlog_bytes() const { return cursor_.position - durable_; }
  bool awaited() const { return !waiters_.empty(); }
  // Whether the cost of recent syncs lay in their number and not in their bytes.
  bool batches_are_small() const;

  uint64_t sync_count() const { return sync_count_; }
  const LatencyHistogram& sync_latency() const { return sync_latency_; }
  uint64_t bytes_written() const { return bytes_written_; }

 private:
  struct Batch {
    AlignedBuffer buffer;
    Position position;
    size_t size;
    Position next;
  };
  struct Waiter {
    Position position;  // It runs once durable() has reached this.
    std::function<void()> done;
  };

  bool fits(Position batch, size_t payload_bytes) const;
  void open_batch();
  void close_batch(size_t next_record_bytes);
  bool start_write(const Batch& batch);
  void wait(Position position, std::function<void()> done);
  void finish_write(const Result<int64_t>& duration_us);
  void wake();

  const LogDirectory& directory_;
  SegmentSupply& supply_;
  Jobs& jobs_;
  Cursor cursor_;  // Of the open batch, or of the next.
  std::optional<AlignedBuffer> open_;
  size_t open_bytes_ = 0;
  std::deque<Batch> closed_;  // The first `writing_` are with the executor.
  std::vector<AlignedBuffer> idle_buffers_;
  std::deque<Waiter> waiters_;
  Position durable_ = 0;
  size_t writing_ = 0;
  // Set on the lane, whose later jobs then write nothing.
  const std::shared_ptr<bool> write_failed_ = std::make_shared<bool>();
  bool proven_ = true;
  size_t typical_batch_bytes_ = kMaxBatchBytes;
  uint64_t sync_count_ = 0;
  LatencyHistogram sync_latency_;
  uint64_t bytes_written_ = 0;
};

}  // namespace tenace
