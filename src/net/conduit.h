#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include <memory>
#include <span>

#include "net/event_loop.h"
#include "net/stream.h"

namespace tenace {

// What carries a Stream's bytes. The calls never block, and report as a socket's do: a count, or -1 with
// errno set. Destroying it closes it.
class Conduit {
 public:
  virtual ~Conduit() = default;
  virtual ssize_t receive(char* buffer, size_t capacity) = 0;
  virtual ssize_t send(std::span<iovec> parts) = 0;
  // The socket that send() writes to, if there is one, and otherwise -1.
  virtual int socket() const { return -1; }
  // `how` is SHUT_RD or SHUT_WR.
  virtual void shut_down(int how) = 0;
  // As Stream's.
  virtual void buffer_little() {}
  // As Watch's.
  virtual void when_readable(EventLoop::Task task) = 0;
  virtual void when_writable(EventLoop::Task task) = 0;
};

std::unique_ptr<Stream> make_stream(EventLoop& loop, std::unique_ptr<Conduit> conduit, Peer peer);

}  // namespace tenace
