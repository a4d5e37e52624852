#include "net/acceptor.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "net/memory_stream.h"
#include "net/socket_stream.h"

namespace tenace {
namespace {

constexpr int kAcceptsPerBatch = 64;
constexpr int64_t kAcceptRetryMs = 100;
constexpr int kLargestBacklog = INT32_MAX;  // The kernel lowers it to its own limit.

SocketHandle open_spare() { return SocketHandle(::open("/", O_PATH | O_CLOEXEC)); }

using MakeStream = Result<std::unique_ptr<Stream>> (*)(EventLoop&, SocketHandle);

class SocketAcceptor final : public Acceptor {
 public:
  SocketAcceptor(EventLoop& loop, SocketHandle socket, std::string path, MakeStream make,
                 AcceptHandlers handlers)
      : loop_(loop),
        make_(make),
        socket_(std::move(socket)),
        path_(std::move(path)),
        handlers_(std::move(handlers)),
        watch_(loop, socket_.get()),
        retry_(loop) {
    await_connections();
  }
  ~SocketAcceptor() override {
    if (!path_.empty()) ::unlink(path_.c_str());
  }

  uint16_t port() const override { return path_.empty() ? own_endpoint(socket_).port : 0; }

 private:
  SocketHandle accept_one() {
    return SocketHandle(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  }

  void await_connections() {
    watch_.when_readable([this] { accept_some(); });
  }

  void accept_some() {
    if (!spare_.valid()) spare_ = open_spare();
    for (int i = 0; i < kAcceptsPerBatch; ++i) {
      if (SocketHandle socket = accept_one(); socket.valid()) {
        auto stream = make_(loop_, std::move(socket));
        if (stream.ok()) handlers_.on_connection(std::move(*stream));
      } else if (errno == EAGAIN) {
        break;
      } else if (errno != EINTR && errno != ECONNABORTED && !turn_away(errno)) {
        return retry_.start(kAcceptRetryMs, [this] { await_connections(); });
      }
    }
    await_connections();
  }

  // Gives up the spare descriptor for a moment, to tell the caller why instead of leaving it waiting.
  bool turn_away(int number) {
    spare_ = SocketHandle();
    bool told = false;
    if (const SocketHandle socket = accept_one(); socket.valid()) {
      const std::string refusal =
          handlers_.on_failure(socket_error(MQRC_RESOURCE_PROBLEM, "cannot accept a connection", number));
      ::send(socket.get(), refusal.data(), refusal.size(), MSG_NOSIGNAL);
      told = true;
    }
    spare_ = open_spare();
    return told;
  }

  EventLoop& loop_;
  MakeStream make_;
  SocketHandle socket_;
  std::string path_;
  AcceptHandlers handlers_;
  Watch watch_;
  Timer retry_;
  SocketHandle spare_ = open_spare();
};

// Invalid, with errno set, on failure.
SocketHandle open_listening(const SocketAddress& address, int backlog) {
  SocketHandle socket = open_socket(address);
  if (!socket.valid()) return socket;
  set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (address.storage.ss_family == AF_INET6) set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (::bind(socket.get(), address.get(), address.length) != 0) return SocketHandle();
  if (::listen(socket.get(), backlog > 0 ? backlog : kLargestBacklog) != 0) return SocketHandle();
  return socket;
}

Result<std::vector<SocketAddress>> listening_addresses(const Endpoint& endpoint) {
  if (!endpoint.host.empty()) return resolve_endpoint(endpoint);
  std::vector<SocketAddress> addresses;
  for (const char* any : {"::", "0.0.0.0"}) {
    if (const auto found = resolve_endpoint({any, endpoint.port}); found.ok())
      addresses.push_back(found->front());
  }
  return addresses;
}

Result<std::unique_ptr<Acceptor>> listen_at_path(EventLoop& loop, const std::string& path, MakeStream make,
                                                 AcceptHandlers handlers) {
  ::unlink(path.c_str());
  LocalAddress local;
  SocketHandle socket = make_local_address(path, local) ? open_listening(local.address, 0) : SocketHandle();
  if (!socket.valid() || ::chmod(path.c_str(), 0666) != 0) {
    const int number = errno;
    return socket_error(MQRC_RESOURCE_PROBLEM, "cannot listen on " + path, number);
  }
  return std::unique_ptr<Acceptor>(
      std::make_unique<SocketAcceptor>(loop, std::move(socket), path, make, std::move(handlers)));
}

}  // namespace

Result<std::unique_ptr<Acceptor>> listen_tcp(EventLoop& loop, const Endpoint& endpoint, int backlog,
                                             AcceptHandlers handlers) {
  TENACE_ASSIGN(const auto addresses, listening_addresses(endpoint));
  int number = EADDRNOTAVAIL;
  for (const SocketAddress& address : addresses) {
    if (SocketHandle socket = open_listening(address, backlog); socket.valid()) {
      return std::unique_ptr<Acceptor>(std::make_unique<SocketAcceptor>(
          loop, std::move(socket), "", make_socket_stream, std::move(handlers)));
    }
    number = errno;
    // Only an address family that this machine lacks is a reason to try the next.
    if (number != EAFNOSUPPORT && number != EADDRNOTAVAIL) break;
  }
  const std::string place = endpoint.host.empty() ? "port " + std::to_string(endpoint.port) : endpoint.text();
  return socket_error(MQRC_RESOURCE_PROBLEM, "cannot listen on " + place, number);
}

Result<std::unique_ptr<Acceptor>> listen_local(EventLoop& loop, const std::string& path,
                                               AcceptHandlers handlers) {
  return listen_at_path(loop, path, make_socket_stream, std::move(handlers));
}

Result<std::unique_ptr<Acceptor>> listen_shared(EventLoop& loop, const std::string& path,
                                                AcceptHandlers handlers) {
  return listen_at_path(loop, path, make_memory_stream, std::move(handlers));
}

size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace tenace
