#pragma once

#include <sys/socket.h>

#include <string>
#include <utility>
#include <vector>

#include "base/result.h"
#include "net/address.h"

// The system calls that the blocking and the event-driven connections share.
namespace tenace {

class SocketHandle {
 public:
  explicit SocketHandle(int descriptor = -1) : descriptor_(descriptor) {}
  SocketHandle(SocketHandle&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  SocketHandle& operator=(SocketHandle other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~SocketHandle();

  int get() const { return descriptor_; }
  bool valid() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
};

// "`what`: the words for `number`", which is an errno value.
Error socket_error(Reason reason, std::string_view what, int number);

// It may block on a name server, unless `flags` has AI_NUMERICHOST. Never empty. Fails with 2538.
Result<std::vector<SocketAddress>> resolve_endpoint(const Endpoint& endpoint, int flags = 0);

// A path too long for a sockaddr_un is reached through /proc/self/fd and `folder`, which must stay open for
// the bind or connect.
struct LocalAddress {
  SocketAddress address;
  SocketHandle folder;
};
// False, with errno set, if the folder cannot be opened.
bool make_local_address(const std::string& path, LocalAddress& local);

// Close-on-exec and non-blocking. Invalid, with errno set, on failure.
SocketHandle open_socket(const SocketAddress& address);
// Opens a TCP socket and starts to connect it; it becomes writable when connect_result() is known. Invalid,
// with errno set, on failure.
SocketHandle begin_connect(const SocketAddress& address);
// 0 or an errno value.
int connect_result(const SocketHandle& socket);
// Turns Nagle's delay off and keep-alive on.
void tune_tcp(const SocketHandle& socket);
void set_socket_option(const SocketHandle& socket, int level, int option, int value);

Endpoint own_endpoint(const SocketHandle& socket);
// Fails if the peer has already gone.
Result<Peer> identify_peer(const SocketHandle& socket);

}  // namespace tenace
