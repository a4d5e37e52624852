#include "net/dialer.h"

#include <netdb.h>

#include <cerrno>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

#include "net/socket_stream.h"

namespace tenace {
namespace {

using Addresses = Result<std::vector<SocketAddress>>;

class TcpDialer final : public Dialer {
 public:
  TcpDialer(EventLoop& loop, Endpoint endpoint, int64_t timeout_ms, Done done)
      : loop_(loop),
        endpoint_(std::move(endpoint)),
        timeout_ms_(timeout_ms),
        done_(std::move(done)),
        timer_(loop) {
    timer_.start(0, [this] { look_up(); });
  }
  ~TcpDialer() override { forget_lookup(); }

 private:
  // How the resolver's thread, which cannot be interrupted, finds out whether anyone still waits.
  struct Lookup {
    std::mutex mutex;
    TcpDialer* dialer = nullptr;
  };

  void look_up() {
    if (const Addresses numeric = resolve_endpoint(endpoint_, AI_NUMERICHOST); numeric.ok()) {
      return on_resolved(numeric);
    }
    lookup_->dialer = this;
    timer_.start(timeout_ms_, [this] { fail(ETIMEDOUT); });
    try {
      std::thread(resolve_elsewhere, lookup_, endpoint_).detach();
    } catch (const std::system_error& error) {
      fail(error.code().value());
    }
  }

  static void resolve_elsewhere(const std::shared_ptr<Lookup>& lookup, const Endpoint& endpoint) {
    const Addresses addresses = resolve_endpoint(endpoint);
    const std::lock_guard lock(lookup->mutex);
    if (lookup->dialer == nullptr) return;
    lookup->dialer->loop_.post([lookup, addresses] {
      if (lookup->dialer != nullptr) lookup->dialer->on_resolved(addresses);
    });
  }

  void forget_lookup() {
    const std::lock_guard lock(lookup_->mutex);
    lookup_->dialer = nullptr;
  }

  void on_resolved(const Addresses& addresses) {
    if (!addresses.ok()) return complete(addresses.error());
    addresses_ = *addresses;
    try_next(0);
  }

  void try_next(int last_error) {
    watch_.reset();
    if (tried_ == addresses_.size()) return fail(last_error);
    socket_ = begin_connect(addresses_[tried_++]);
    if (!socket_.valid()) return try_next(errno);
    timer_.start(timeout_ms_, [this] { try_next(ETIMEDOUT); });
    watch_.emplace(loop_, socket_.get()).when_writable([this] { on_connected(); });
  }

  void on_connected() {
    if (const int number = connect_result(socket_); number != 0) return try_next(number);
    watch_.reset();
    auto stream = make_socket_stream(loop_, std::move(socket_));
    if (!stream.ok()) return try_next(ECONNRESET);
    complete(std::move(stream));
  }

  void fail(int number) {
    complete(socket_error(MQRC_HOST_NOT_AVAILABLE, "cannot connect to " + endpoint_.text(), number));
  }

  void complete(Result<std::unique_ptr<Stream>> result) {
    forget_lookup();
    timer_.cancel();
    socket_ = SocketHandle();
    std::exchange(done_, nullptr)(std::move(result));
  }

  EventLoop& loop_;
  Endpoint endpoint_;
  int64_t timeout_ms_;
  Done done_;
  Timer timer_;
  std::shared_ptr<Lookup> lookup_ = std::make_shared<Lookup>();
  std::vector<SocketAddress> addresses_;
  size_t tried_ = 0;
  SocketHandle socket_;
  std::optional<Watch> watch_;
};

}  // namespace

std::unique_ptr<Dialer> dial(EventLoop& loop, Endpoint endpoint, int64_t timeout_ms, Dialer::Done done) {
  return std::make_unique<TcpDialer>(loop, std::move(endpoint), timeout_ms, std::move(done));
}

}  // namespace tenace
