#include "net/direct_reader.h"

#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace tenace {
namespace {

// What the kernel maps at the address of a context. Taking completions from it needs no system call.
struct CompletionRing {
  static constexpr uint32_t kMagic = 0xa10a10a1;

  uint32_t id;
  uint32_t capacity;
  std::atomic<uint32_t> head;
  std::atomic<uint32_t> tail;
  uint32_t magic;
  uint32_t compatible_features;
  uint32_t incompatible_features;
  uint32_t header_bytes;

  io_event take() {
    const uint32_t index = head.load(std::memory_order_relaxed);
    const io_event event = reinterpret_cast<const io_event*>(this + 1)[index];
    head.store((index + 1) % capacity, std::memory_order_release);
    return event;
  }
};

CompletionRing& ring_of(aio_context_t context) {
  return *reinterpret_cast<CompletionRing*>(context);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

DirectReader::~DirectReader() {
  if (context_ != 0) ::syscall(SYS_io_destroy, context_);
}

bool DirectReader::set_up() {
  if (refused_ || context_ != 0) return !refused_;
  bell_ = SocketHandle(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!bell_.valid()) return false;
  refused_ = ::syscall(SYS_io_setup, kMaxReads, &context_) != 0 ||
             ring_of(context_).magic != CompletionRing::kMagic ||
             ring_of(context_).incompatible_features != 0;
  if (refused_) return false;
  bell_watch_.emplace(loop_, bell_.get());
  reads_.resize(kMaxReads);
  for (Read& read : reads_) idle_.push_back(&read);
  return true;
}

bool DirectReader::read(DirectRead request) {
  if (!set_up() || idle_.empty()) return false;
  Read& read = *idle_.back();
  const size_t skipped = request.offset % alignment_;
  const size_t length = (skipped + request.count + alignment_ - 1) / alignment_ * alignment_;
  read.buffer.resize(length + alignment_);
  const auto address = reinterpret_cast<uintptr_t>(read.buffer.data());
  const size_t padding = -address % alignment_;
  read.lead = padding + skipped;
  read.control = {.aio_data = static_cast<uint64_t>(&read - reads_.data()),
                  .aio_rw_flags = RWF_NOWAIT,
                  .aio_lio_opcode = IOCB_CMD_PREAD,
                  .aio_fildes = static_cast<uint32_t>(request.file->descriptor()),
                  .aio_buf = address + padding,
                  .aio_nbytes = length,
                  .aio_offset = static_cast<int64_t>(request.offset - skipped),
                  .aio_flags = IOCB_FLAG_RESFD,
                  .aio_resfd = static_cast<uint32_t>(bell_.get())};
  read.request = std::move(request);
  idle_.pop_back();
  if (unsubmitted_.empty()) loop_.defer([this] { submit(); });
  unsubmitted_.push_back(&read.control);
  return true;
}

void DirectReader::submit() {
  wake();
  for (size_t next = 0; next < unsubmitted_.size();) {
    const long started = ::syscall(SYS_io_submit, context_, unsubmitted_.size() - next, &unsubmitted_[next]);
    if (started > 0) {
      next += static_cast<size_t>(started);
    } else {
      // Posted, so that the after-batch hook sees what comes of it.
      loop_.post(
          [this, index = unsubmitted_[next++]->aio_data, code = errno] { finish(reads_[index], -code); });
    }
  }
  unsubmitted_.clear();
}

void DirectReader::finish(Read& read, int64_t result) {
  if (result == -EINVAL) alignment_ = kBlockBytes;  // The disk has large sectors.
  const DirectRead request = std::move(read.request);
  const auto needed = static_cast<int64_t>(request.offset + request.count) - read.control.aio_offset;
  const SharedBytes bytes = SharedBytes(std::move(read.buffer)).slice(read.lead, request.count);
  idle_.push_back(&read);
  request.done(result >= needed ? std::optional(bytes) : std::nullopt);
}

bool DirectReader::is_ready() const {
  if (idle_.size() == reads_.size()) return false;
  const CompletionRing& ring = ring_of(context_);
  return ring.head.load(std::memory_order_relaxed) != ring.tail.load(std::memory_order_acquire);
}

void DirectReader::serve() {
  while (is_ready()) {
    const io_event event = ring_of(context_).take();
    finish(reads_[event.data], event.res);
  }
}

// Every completion rings the bell, but only a loop that sleeps listens.
void DirectReader::ask_to_ring(bool wanted) {
  if (!wanted || !bell_watch_ || idle_.size() == reads_.size()) return;
  eventfd_t rings = 0;
  ::eventfd_read(bell_.get(), &rings);
  bell_watch_->when_readable([this] { wake(); });
}

}  // namespace tenace
