#include "net/socket_stream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "net/conduit.h"

namespace tenace {
namespace {

class SocketConduit final : public Conduit {
 public:
  SocketConduit(EventLoop& loop, SocketHandle socket)
      : socket_(std::move(socket)), watch_(loop, socket_.get()) {}

  ssize_t receive(char* buffer, size_t capacity) override {
    return ::recv(socket_.get(), buffer, capacity, 0);
  }
  ssize_t send(std::span<iovec> parts) override {
    if (parts.size() == 1) return ::send(socket_.get(), parts[0].iov_base, parts[0].iov_len, MSG_NOSIGNAL);
    msghdr message{.msg_iov = parts.data()};
    message.msg_iovlen = parts.size();  // Its type differs between C libraries.
    return ::sendmsg(socket_.get(), &message, MSG_NOSIGNAL);
  }
  int socket() const override { return socket_.get(); }
  void shut_down(int how) override { ::shutdown(socket_.get(), how); }
  // A Unix socket refuses the option, and holds little as it is.
  void buffer_little() override {
    constexpr int kUnsentBytes = 32 << 10;
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kUnsentBytes, sizeof kUnsentBytes);
  }
  void when_readable(EventLoop::Task task) override { watch_.when_readable(std::move(task)); }
  void when_writable(EventLoop::Task task) override { watch_.when_writable(std::move(task)); }

 private:
  SocketHandle socket_;
  Watch watch_;
};

}  // namespace

Result<std::unique_ptr<Stream>> make_socket_stream(EventLoop& loop, SocketHandle socket) {
  TENACE_ASSIGN(Peer peer, identify_peer(socket));
  if (!peer.local) tune_tcp(socket);
  return make_stream(loop, std::make_unique<SocketConduit>(loop, std::move(socket)), std::move(peer));
}

}  // namespace tenace
