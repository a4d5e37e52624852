#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.h"
#include "net/event_loop.h"
#include "net/stream.h"

namespace tenace {

struct AcceptHandlers {
  std::function<void(std::unique_ptr<Stream>)> on_connection;
  // A connection could not be taken, as when the process has no descriptor left. Returns the bytes to send
  // it, if that is possible, before it is closed.
  std::function<std::string(const Error&)> on_failure;
};

// Listens until it is destroyed, which its handlers must not do. Its connections live on.
class Acceptor {
 public:
  virtual ~Acceptor() = default;
  // The TCP port, which the kernel chose if 0 was asked for.
  virtual uint16_t port() const = 0;
};

// An empty host means every IPv4 and IPv6 address. A backlog of 0 means the system's largest.
Result<std::unique_ptr<Acceptor>> listen_tcp(EventLoop& loop, const Endpoint& endpoint, int backlog,
                                             AcceptHandlers handlers);
// Replaces a socket left at `path`, which may be longer than a sockaddr_un holds, and removes it at the end.
// Every user who can reach the folder can connect: Stream::peer() says who did.
Result<std::unique_ptr<Acceptor>> listen_local(EventLoop& loop, const std::string& path,
                                               AcceptHandlers handlers);
// The same, for connections in shared memory. One that can have none is closed, and no handler hears of it.
Result<std::unique_ptr<Acceptor>> listen_shared(EventLoop& loop, const std::string& path,
                                                AcceptHandlers handlers);

// Raises this process's limit on open descriptors as far as it may, and returns it.
size_t raise_descriptor_limit();

}  // namespace tenace
