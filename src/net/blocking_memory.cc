#include "net/blocking_stream.h"
#include "net/deadline.h"
#include "net/shared_rings.h"
#include "net/spinner.h"

// The client's end of a local connection over SharedRings.
namespace tenace {
namespace {

// A futex is the quicker to wake, but only the socket tells of a queue manager that has died.
constexpr int64_t kFutexSleepMs = 20;

class BlockingMemory final : public BlockingStream {
 public:
  explicit BlockingMemory(std::unique_ptr<SharedRings> rings) : rings_(std::move(rings)) {}

  Status send(std::string_view bytes, int64_t timeout_ms) override {
    while (!ended_) {
      const std::optional<size_t> count = rings_->write(bytes);
      if (!count) break;
      rings_->publish();
      bytes.remove_prefix(*count);
      if (bytes.empty()) return {};
      TENACE_TRY(await_room(Deadline(timeout_ms)));
    }
    return closed();
  }

  Result<size_t> receive(char* buffer, size_t capacity, int64_t timeout_ms) override {
    if (timeout_ms == 0 && !rings_->readable() && !rings_->clear_socket()) ended_ = true;
    if (timeout_ms != 0 && !has_news()) {
      data_spinner_.wait([this] { return has_news(); }, [&] { await_data(Deadline(timeout_ms)); });
    }
    const bool had_ended = ended_;  // Before the read, so that the peer's last words are not missed.
    const std::optional<size_t> count = rings_->read(buffer, capacity);
    if (!count || (*count == 0 && had_ended)) return closed();
    return *count;
  }

  void shut_down() override {
    ended_ = true;
    ::shutdown(rings_->socket().get(), SHUT_RDWR);
  }
  void forget() override { rings_.reset(); }

 private:
  static Error closed() { return {MQRC_CONNECTION_BROKEN, "the queue manager closed the connection"}; }
  bool has_news() const { return ended_ || rings_->readable(); }

  void await_data(const Deadline& deadline) {
    std::atomic<Sleep>& sleep = rings_->sleep_for_data();
    sleep = Sleep::kOnFutex;
    if (!has_news()) sleep_on_futex(sleep, kFutexSleepMs);
    while (!has_news() && deadline.left_ms() != 0) {
      sleep = Sleep::kOnSocket;
      if (has_news()) break;
      if (wait_until_ready(rings_->socket(), POLLIN, deadline) && !rings_->clear_socket()) ended_ = true;
    }
    sleep = Sleep::kAwake;
  }

  // It leaves the socket's bytes to the thread that receives.
  Status await_room(const Deadline& deadline) {
    std::atomic<Sleep>& sleep = rings_->sleep_for_room();
    while (!ended_ && !rings_->writable()) {
      if (deadline.left_ms() == 0) {
        return Error{MQRC_CONNECTION_BROKEN, "the queue manager stopped reading the connection"};
      }
      room_spinner_.wait([this] { return rings_->writable(); },
                         [&] {
                           sleep = Sleep::kOnFutex;
                           if (!rings_->writable()) sleep_on_futex(sleep, kFutexSleepMs);
                           sleep = Sleep::kAwake;
                         });
      if (!rings_->writable() && wait_until_ready(rings_->socket(), POLLRDHUP, Deadline(0))) ended_ = true;
    }
    return {};
  }

  std::unique_ptr<SharedRings> rings_;
  Spinner data_spinner_{Spinner::kForAnswer}, room_spinner_{Spinner::kForAnswer};
  std::atomic<bool> ended_ = false;
};

}  // namespace

Result<std::unique_ptr<BlockingStream>> connect_shared(const std::string& path, int64_t timeout_ms) {
  TENACE_ASSIGN(SocketHandle socket, connect_local_socket(path, timeout_ms));
  if (!wait_until_ready(socket, POLLIN, Deadline(timeout_ms))) {
    return Error{MQRC_Q_MGR_NOT_AVAILABLE, "the queue manager does not answer"};
  }
  std::unique_ptr<SharedRings> rings = SharedRings::take(std::move(socket));
  if (!rings) return Error{MQRC_RESOURCE_PROBLEM, "the queue manager shared no memory"};
  return std::unique_ptr<BlockingStream>(std::make_unique<BlockingMemory>(std::move(rings)));
}

}  // namespace tenace
