#include "net/blocking_stream.h"

#include <fcntl.h>
#include <sys/time.h>

#include <cerrno>

#include "net/deadline.h"
#include "net/spinner.h"

namespace tenace {
namespace {

// `timeout_ms` is above 0, or kNoTimeout.
void set_timeout(const SocketHandle& socket, int option, int64_t timeout_ms) {
  const timeval limit = timeout_ms < 0 ? timeval{} : timeval{timeout_ms / 1000, timeout_ms % 1000 * 1000};
  setsockopt(socket.get(), SOL_SOCKET, option, &limit, sizeof limit);
}

void make_blocking(const SocketHandle& socket) { fcntl(socket.get(), F_SETFL, 0); }

class BlockingSocket final : public BlockingStream {
 public:
  explicit BlockingSocket(SocketHandle socket) : socket_(std::move(socket)) { make_blocking(socket_); }

  Status send(std::string_view bytes, int64_t timeout_ms) override {
    while (!bytes.empty()) {
      const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent >= 0) {
        bytes.remove_prefix(static_cast<size_t>(sent));
      } else if (errno != EAGAIN && errno != EINTR) {
        return socket_error(MQRC_CONNECTION_BROKEN, "the connection broke", errno);
      } else if (!wait_for_room(Deadline(timeout_ms))) {
        return Error{MQRC_CONNECTION_BROKEN, "the queue manager stopped reading the connection"};
      }
    }
    return {};
  }

  // The socket keeps its time-out between calls, so that a reply usually costs one system call.
  Result<size_t> receive(char* buffer, size_t capacity, int64_t timeout_ms) override {
    const Deadline deadline(timeout_ms);
    if (timeout_ms != 0 && timeout_ms != receive_timeout_ms_) {
      set_timeout(socket_, SO_RCVTIMEO, timeout_ms);
      receive_timeout_ms_ = timeout_ms;
    }
    ssize_t count = 0;
    const auto take = [&](int flags) {
      count = ::recv(socket_.get(), buffer, capacity, flags);
      return count >= 0 || errno != EAGAIN;
    };
    if (timeout_ms == 0) {
      take(MSG_DONTWAIT);
    } else {
      spinner_.wait([&] { return take(MSG_DONTWAIT); }, [&] { take(0); });
    }
    for (;; take(MSG_DONTWAIT)) {
      if (count > 0) return static_cast<size_t>(count);
      if (count == 0) return Error{MQRC_CONNECTION_BROKEN, "the queue manager closed the connection"};
      if (errno != EAGAIN && errno != EINTR) {
        return socket_error(MQRC_CONNECTION_BROKEN, "the connection broke", errno);
      }
      if (!wait_until_ready(socket_, POLLIN, deadline)) return size_t{0};
    }
  }

  void shut_down() override { ::shutdown(socket_.get(), SHUT_RDWR); }
  void forget() override { socket_ = SocketHandle(); }

  void give_up_sending_if(Verdict hopeless) override { hopeless_ = std::move(hopeless); }
  bool is_private() const override {
    const Result<Peer> peer = identify_peer(socket_);
    return peer.ok() && (peer->local || peer->loopback);
  }

 private:
  bool wait_for_room(const Deadline& deadline) const {
    constexpr int kLookMs = 1000;
    for (int64_t stalled_ms = kLookMs; hopeless_ && (deadline.left_ms() < 0 || deadline.left_ms() > kLookMs);
         stalled_ms += kLookMs) {
      if (wait_until_ready(socket_, POLLOUT, Deadline(kLookMs))) return true;
      if (hopeless_(stalled_ms)) return false;
    }
    return wait_until_ready(socket_, POLLOUT, deadline);
  }

  SocketHandle socket_;
  Verdict hopeless_;
  int64_t receive_timeout_ms_ = kNoTimeout;
  Spinner spinner_{Spinner::kForAnswer};
};

std::unique_ptr<BlockingStream> blocking_stream(SocketHandle socket) {
  return std::make_unique<BlockingSocket>(std::move(socket));
}

Error local_connect_error(const std::string& path, int number) {
  const Reason reason = number == EACCES ? MQRC_NOT_AUTHORIZED : MQRC_Q_MGR_NOT_AVAILABLE;
  return socket_error(reason, "cannot connect to " + path, number);
}

}  // namespace

Result<std::unique_ptr<BlockingStream>> connect_tcp(const Endpoint& endpoint, int64_t timeout_ms) {
  TENACE_ASSIGN(const auto addresses, resolve_endpoint(endpoint));
  int number = 0;
  for (const SocketAddress& address : addresses) {
    SocketHandle socket = begin_connect(address);
    if (!socket.valid()) {
      number = errno;
      continue;
    }
    number = wait_until_ready(socket, POLLOUT, Deadline(timeout_ms)) ? connect_result(socket) : ETIMEDOUT;
    if (number == 0) return blocking_stream(std::move(socket));
  }
  return socket_error(MQRC_HOST_NOT_AVAILABLE, "cannot connect to " + endpoint.text(), number);
}

Result<SocketHandle> connect_local_socket(const std::string& path, int64_t timeout_ms) {
  LocalAddress local;
  if (!make_local_address(path, local)) return local_connect_error(path, errno);
  SocketHandle socket = open_socket(local.address);
  if (!socket.valid()) return local_connect_error(path, errno);
  // Only a blocking connect waits for room in a Unix socket's backlog.
  make_blocking(socket);
  for (const Deadline deadline(timeout_ms); deadline.left_ms() != 0;) {
    set_timeout(socket, SO_SNDTIMEO, deadline.left_ms());
    if (::connect(socket.get(), local.address.get(), local.address.length) == 0) return socket;
    if (errno != EINTR && errno != EAGAIN) return local_connect_error(path, errno);
  }
  return local_connect_error(path, ETIMEDOUT);
}

Result<std::unique_ptr<BlockingStream>> connect_local(const std::string& path, int64_t timeout_ms) {
  TENACE_ASSIGN(SocketHandle socket, connect_local_socket(path, timeout_ms));
  return blocking_stream(std::move(socket));
}

}  // namespace tenace
