#include "net/socket.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include <fmt/core.h>

#include "base/text.h"
#include "base/uncancellable.h"

namespace tenace {
namespace {

// A peer whose machine has vanished is found out after six minutes, as with the default HBINT.
constexpr int kKeepAliveIdleSeconds = 300;
constexpr int kKeepAliveProbeSeconds = 15;
constexpr int kKeepAliveProbes = 4;

Endpoint endpoint_of(const SocketAddress& address) {
  char host[INET6_ADDRSTRLEN] = "";
  if (address.storage.ss_family == AF_INET) {
    const auto* v4 = reinterpret_cast<const sockaddr_in*>(&address.storage);
    inet_ntop(AF_INET, &v4->sin_addr, host, sizeof host);
    return {host, ntohs(v4->sin_port)};
  }
  const auto* v6 = reinterpret_cast<const sockaddr_in6*>(&address.storage);
  if (IN6_IS_ADDR_V4MAPPED(&v6->sin6_addr)) {
    inet_ntop(AF_INET, &v6->sin6_addr.s6_addr[12], host, sizeof host);
  } else {
    inet_ntop(AF_INET6, &v6->sin6_addr, host, sizeof host);
  }
  return {host, ntohs(v6->sin6_port)};
}

}  // namespace

SocketHandle::~SocketHandle() {
  if (!valid()) return;
  const Uncancellable in_destructor;
  const int saved = errno;
  ::close(descriptor_);
  errno = saved;
}

Error socket_error(Reason reason, std::string_view what, int number) {
  return {reason, fmt::format("{}: {}", printable(what), std::generic_category().message(number))};
}

Result<std::vector<SocketAddress>> resolve_endpoint(const Endpoint& endpoint, int flags) {
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure =
      getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found);
  if (failure != 0) {
    return Error{MQRC_HOST_NOT_AVAILABLE, fmt::format("cannot find the host '{}': {}",
                                                      printable(endpoint.host), gai_strerror(failure))};
  }
  std::vector<SocketAddress> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    SocketAddress& address = addresses.emplace_back();
    address.length = entry->ai_addrlen;
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
  }
  freeaddrinfo(found);
  return addresses;
}

bool make_local_address(const std::string& path, LocalAddress& local) {
  auto* address = reinterpret_cast<sockaddr_un*>(&local.address.storage);
  std::string name = path;
  if (const size_t slash = path.rfind('/'); name.size() >= sizeof address->sun_path && slash != path.npos) {
    local.folder = SocketHandle(::open(path.substr(0, slash + 1).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!local.folder.valid()) return false;
    name = fmt::format("/proc/self/fd/{}{}", local.folder.get(), path.substr(slash));
  }
  if (name.size() >= sizeof address->sun_path) {
    errno = ENAMETOOLONG;
    return false;
  }
  address->sun_family = AF_UNIX;
  std::memcpy(address->sun_path, name.c_str(), name.size() + 1);
  local.address.length = sizeof *address;
  return true;
}

SocketHandle open_socket(const SocketAddress& address) {
  return SocketHandle(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

SocketHandle begin_connect(const SocketAddress& address) {
  SocketHandle socket = open_socket(address);
  if (!socket.valid()) return socket;
  tune_tcp(socket);
  if (::connect(socket.get(), address.get(), address.length) != 0 && errno != EINPROGRESS)
    return SocketHandle();
  return socket;
}

int connect_result(const SocketHandle& socket) {
  int number = 0;
  socklen_t length = sizeof number;
  return getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &number, &length) == 0 ? number : errno;
}

void tune_tcp(const SocketHandle& socket) {
  set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, kKeepAliveIdleSeconds);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, kKeepAliveProbeSeconds);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPCNT, kKeepAliveProbes);
}

void set_socket_option(const SocketHandle& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

Endpoint own_endpoint(const SocketHandle& socket) {
  SocketAddress address;
  getsockname(socket.get(), address.get(), &address.length);
  return endpoint_of(address);
}

Result<Peer> identify_peer(const SocketHandle& socket) {
  SocketAddress address;
  if (getpeername(socket.get(), address.get(), &address.length) != 0) {
    return socket_error(MQRC_CONNECTION_BROKEN, "cannot identify the peer", errno);
  }
  if (address.storage.ss_family != AF_UNIX) {
    Peer peer{.remote = endpoint_of(address), .own = own_endpoint(socket)};
    peer.loopback = peer.remote.host.starts_with("127.") || peer.remote.host == "::1";
    return peer;
  }
  ucred credentials{};
  socklen_t length = sizeof credentials;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &length) != 0) {
    return socket_error(MQRC_CONNECTION_BROKEN, "cannot identify the peer", errno);
  }
  return Peer{
      .local = true, .user_id = credentials.uid, .group_id = credentials.gid, .process_id = credentials.pid};
}

}  // namespace tenace
