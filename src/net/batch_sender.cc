#include "net/batch_sender.h"

#include <liburing.h>

#include <array>
#include <cerrno>

#include "base/check.h"

namespace tenace {

BatchSender::BatchSender() : ring_(std::make_unique<io_uring>()) {
  if (io_uring_queue_init(kMaxSends, ring_.get(), 0) != 0) {
    ring_.reset();
  } else if ((ring_->features & IORING_FEAT_NATIVE_WORKERS) == 0) {
    give_up();  // Before Linux 5.12, a send may wait for room although it was told not to.
  }
}

BatchSender::~BatchSender() {
  if (ring_) give_up();
}

void BatchSender::give_up() {
  io_uring_queue_exit(ring_.get());
  ring_.reset();
}

void BatchSender::send(std::span<Send> sends) {
  TENACE_CHECK(available() && sends.size() <= kMaxSends);
  constexpr int kFlags = MSG_DONTWAIT | MSG_NOSIGNAL;
  std::array<msghdr, kMaxSends> messages;
  for (size_t i = 0; i < sends.size(); ++i) {
    const auto& [socket, parts, result] = sends[i];
    io_uring_sqe* entry = io_uring_get_sqe(ring_.get());
    if (parts.size() == 1) {
      io_uring_prep_send(entry, socket, parts[0].iov_base, parts[0].iov_len, kFlags);
    } else {
      messages[i] = {.msg_iov = parts.data()};
      messages[i].msg_iovlen = parts.size();  // Its type differs between C libraries.
      io_uring_prep_sendmsg(entry, socket, &messages[i], kFlags);
    }
    io_uring_sqe_set_data64(entry, i);
  }
  const int submitted = io_uring_submit(ring_.get());
  for (int left = submitted; left > 0;) {
    io_uring_cqe* completion = nullptr;
    const int waited = io_uring_wait_cqe(ring_.get(), &completion);
    if (waited == -EINTR) continue;
    TENACE_CHECK(waited == 0);
    sends[io_uring_cqe_get_data64(completion)].result = completion->res;
    io_uring_cqe_seen(ring_.get(), completion);
    --left;
  }
  // What the kernel did not take is still in the ring, and must never go out after its bytes have.
  if (submitted != std::ssize(sends)) give_up();
}

}  // namespace tenace
