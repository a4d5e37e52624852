#include "log/log_writer.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace tenace {
namespace {

constexpr size_t kMaxIdleBuffers = 3;
// Full batches queue on the lane, so that the disk does not wait for a busy engine between them.
constexpr size_t kMaxBatchesOnLane = 6;

}  // namespace

void LogWriter::resume(Cursor end, bool proven) {
  cursor_ = end;
  ++cursor_.epoch;
  durable_ = end.position;
  proven_ = proven;
}

bool LogWriter::fits(Position batch, size_t payload_bytes) const {
  const size_t size = batch_bytes(payload_bytes);
  return size <= directory_.batch_limit() && directory_.offset_of(batch) + size <= directory_.segment_bytes;
}

Position LogWriter::place(size_t payload_bytes) {
  const size_t size = kRecordHeaderBytes + payload_bytes;
  TENACE_CHECK(batch_bytes(size) <= directory_.batch_limit());
  if (!open_) open_batch();
  if (!fits(cursor_.position, open_bytes_ + size)) {
    close_batch(size);
    open_batch();
  }
  return end();
}

Position LogWriter::append(RecordType type, std::string_view head, std::string_view body) {
  const Position position = place(head.size() + body.size());
  encode_record(open_->data() + kBatchHeaderBytes + open_bytes_, directory_.identity, position, type, head,
                body);
  open_bytes_ += kRecordHeaderBytes + head.size() + body.size();
  return position;
}

void LogWriter::open_batch() {
  if (idle_buffers_.empty()) idle_buffers_.emplace_back(directory_.batch_limit());
  open_ = std::move(idle_buffers_.back());
  idle_buffers_.pop_back();
  open_bytes_ = 0;
}

void LogWriter::close_batch(size_t next_record_bytes) {
  const size_t size = batch_bytes(open_bytes_);
  const size_t left = directory_.segment_bytes - directory_.offset_of(cursor_.position) - size;
  BatchHeader header{.ends_segment = left < batch_bytes(next_record_bytes),
                     .identity = directory_.identity,
                     .position = cursor_.position,
                     .durable = cursor_.position,  // It is written only once all before it is synced.
                     .epoch = cursor_.epoch,
                     .chain = cursor_.chain,
                     .payload_bytes = static_cast<uint32_t>(open_bytes_)};
  seal_batch(header, open_->data());
  cursor_ = directory_.cursor_after(header);
  closed_.push_back({std::move(*open_), header.position, size, cursor_.position});
  open_.reset();
  proven_ = open_bytes_ == 0;
}

Cursor LogWriter::cut() {
  if (open_) close_batch(0);
  return cursor_;
}

void LogWriter::mark() {
  cut();
  if (proven_) return;
  open_batch();
  close_batch(0);
}

void LogWriter::when_durable(std::function<void()> done) { wait(end(), std::move(done)); }

void LogWriter::in_turn(std::function<void()> done) {
  wait(waiters_.empty() ? durable_ : waiters_.back().position, std::move(done));
}

void LogWriter::wait(Position position, std::function<void()> done) {
  if (waiters_.empty() && position <= durable_) jobs_.defer([this] { wake(); });
  waiters_.push_back({position, std::move(done)});
}

void LogWriter::flush() {
  if (jobs_.failed()) return;
  if (closed_.empty() && open_ && awaited() && waiters_.back().position > durable_) close_batch(0);
  while (writing_ < std::min(closed_.size(), kMaxBatchesOnLane) && start_write(closed_[writing_])) ++writing_;
}

bool LogWriter::start_write(const Batch& batch) {
  // A batch never points to a segment that does not exist yet, so recovery can tell when one has gone
  // missing.
  if (!supply_.file(directory_.segment_of(batch.next))) return false;
  jobs_.run(
      Lane::kLog,
      [file = supply_.file(directory_.segment_of(batch.position)), failed = write_failed_,
       offset = directory_.offset_of(batch.position),
       bytes = std::string_view(batch.buffer.data(), batch.size)]() -> Result<int64_t> {
        if (std::exchange(*failed, true)) return Error{kFileError, "an earlier write of the log failed"};
        const int64_t start_us = stopwatch_us();
        TENACE_TRY(file->write(offset, bytes));
        TENACE_TRY(file->sync());
        *failed = false;
        return stopwatch_us() - start_us;
      },
      [this](const Result<int64_t>& duration_us) { finish_write(duration_us); });
  return true;
}

void LogWriter::finish_write(const Result<int64_t>& duration_us) {
  --writing_;
  if (!duration_us.ok()) return jobs_.fail(duration_us.error());
  sync_latency_.add(*duration_us);
  Batch& batch = closed_.front();
  durable_ = batch.next;
  ++sync_count_;
  bytes_written_ += batch.size;
  typical_batch_bytes_ = (7 * typical_batch_bytes_ + batch.size) / 8;
  if (idle_buffers_.size() < kMaxIdleBuffers) idle_buffers_.push_back(std::move(batch.buffer));
  closed_.pop_front();
  wake();
}

void LogWriter::wake() {
  while (!waiters_.empty() && waiters_.front().position <= durable_ && !jobs_.failed()) {
    const std::function<void()> done = std::move(waiters_.front().done);
    waiters_.pop_front();
    done();
  }
}

bool LogWriter::batches_are_small() const { return typical_batch_bytes_ <= directory_.batch_limit() / 4; }

}  // namespace tenace
