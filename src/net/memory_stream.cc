#include "net/memory_stream.h"

#include <cerrno>

#include "net/conduit.h"
#include "net/shared_rings.h"

namespace tenace {
namespace {

thread_local size_t memory_stream_count = 0;

ssize_t fail_with(int number) {
  errno = number;
  return -1;
}

class MemoryConduit final : public Conduit, private Source {
 public:
  MemoryConduit(EventLoop& loop, std::unique_ptr<SharedRings> rings)
      : Source(loop), rings_(std::move(rings)), watch_(loop, rings_->socket().get()) {
    ++memory_stream_count;
    await_ring();
  }
  ~MemoryConduit() override { --memory_stream_count; }

  // What the peer wrote before it closed is still delivered.
  ssize_t receive(char* buffer, size_t capacity) override {
    const std::optional<size_t> count = rings_->read(buffer, capacity);
    if (!count) return fail_with(EPROTO);
    return *count > 0 || ended_ ? static_cast<ssize_t>(*count) : fail_with(EAGAIN);
  }

  ssize_t send(std::span<iovec> parts) override {
    if (ended_) return fail_with(EPIPE);
    size_t total = 0;
    for (const iovec& part : parts) {
      const std::optional<size_t> count =
          rings_->write({static_cast<const char*>(part.iov_base), part.iov_len});
      if (!count) return fail_with(EPROTO);
      total += *count;
      if (*count < part.iov_len) break;
    }
    if (total == 0) return fail_with(EAGAIN);
    rings_->publish();
    wake();  // The peer's next call is likely to follow.
    return static_cast<ssize_t>(total);
  }

  void shut_down(int how) override { ::shutdown(rings_->socket().get(), how); }

  void when_readable(EventLoop::Task task) override {
    on_readable_ = std::move(task);
    wake();
  }
  void when_writable(EventLoop::Task task) override {
    on_writable_ = std::move(task);
    wake();
  }

 private:
  void await_ring() {
    watch_.when_readable([this] {
      ended_ = !rings_->clear_socket();
      if (!ended_) await_ring();
      wake();
    });
  }

  bool may_write() const { return on_writable_ && (ended_ || rings_->writable()); }
  bool is_ready() const override { return may_write() || (on_readable_ && (ended_ || rings_->readable())); }
  void serve() override { std::exchange(may_write() ? on_writable_ : on_readable_, nullptr)(); }

  void ask_to_ring(bool wanted) override {
    if (on_readable_) rings_->sleep_for_data() = wanted ? Sleep::kOnSocket : Sleep::kAwake;
    if (on_writable_) rings_->sleep_for_room() = wanted ? Sleep::kOnSocket : Sleep::kAwake;
  }

  std::unique_ptr<SharedRings> rings_;
  Watch watch_;
  EventLoop::Task on_readable_, on_writable_;
  bool ended_ = false;
};

}  // namespace

Result<std::unique_ptr<Stream>> make_memory_stream(EventLoop& loop, SocketHandle socket) {
  TENACE_ASSIGN(Peer peer, identify_peer(socket));
  auto rings = memory_stream_count < kMaxMemoryStreams ? SharedRings::offer(std::move(socket)) : nullptr;
  if (!rings) return Error{MQRC_RESOURCE_PROBLEM, "no shared memory is free"};
  return make_stream(loop, std::make_unique<MemoryConduit>(loop, std::move(rings)), std::move(peer));
}

}  // namespace tenace
