#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include <memory>
#include <span>

struct io_uring;

namespace tenace {

// Sends on many sockets with one system call, through io_uring. Besides the calls, that spares the thread
// from losing its core to each client that it wakes. For one thread.
class BatchSender {
 public:
  static constexpr size_t kMaxSends = 64;

  struct Send {
    int socket = -1;
    std::span<iovec> parts;
    ssize_t result = 0;  // The bytes that the socket took, or an errno value below 0.
  };

  BatchSender();
  ~BatchSender();

  // False where the kernel, or a container's filter, has no io_uring that can send.
  bool available() const { return ring_ != nullptr; }
  // It needs available(), and never waits for a peer. A result of 0 means that the send was not tried.
  void send(std::span<Send> sends);

 private:
  void give_up();

  std::unique_ptr<io_uring> ring_;
};

}  // namespace tenace
