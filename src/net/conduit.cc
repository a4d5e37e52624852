#include "net/conduit.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <deque>
#include <optional>
#include <vector>

#include "net/batch_sender.h"
#include "net/socket.h"

namespace tenace {
namespace {

constexpr size_t kReadBytes = size_t{128} << 10;  // The most that one stream reads in one batch.
constexpr size_t kChunksPerWrite = 256;
constexpr size_t kChunksPerBatchedWrite = 8;
constexpr ptrdiff_t kFewestSendsWorthBatching = 3;
constexpr size_t kLargestSharedChunk = size_t{32} << 10;
// Closing with unread input resets a connection, which can destroy the last words on their way. So a finished
// stream reads on until the peer closes; but only so many at a time, for so long.
constexpr int64_t kLingerMs = 5000;
constexpr size_t kMaxLingering = 64;

class Pump;

}  // namespace

// What the streams of one loop have in common.
class StreamCommons {
 public:
  explicit StreamCommons(EventLoop& loop) : loop_(loop) {}

  static StreamCommons& of(EventLoop& loop) {
    std::shared_ptr<StreamCommons>& commons = loop.stream_commons();
    if (!commons) commons = std::make_shared<StreamCommons>(loop);
    return *commons;
  }

  // Every stream reads into the same buffer, so an idle connection holds none.
  char* read_buffer() const { return read_buffer_.get(); }
  size_t& lingering() { return lingering_; }
  // It has its turn at the end of this batch of events.
  void enlist(std::shared_ptr<Pump> pump) {
    if (enlisted_.empty()) loop_.defer([this] { serve_enlisted(); });
    enlisted_.push_back(std::move(pump));
  }

 private:
  void serve_enlisted();
  void send_together();

  EventLoop& loop_;
  const std::unique_ptr<char[]> read_buffer_ = std::make_unique_for_overwrite<char[]>(kReadBytes);
  size_t lingering_ = 0;
  std::optional<BatchSender> sender_;
  std::vector<std::shared_ptr<Pump>> enlisted_, serving_;
};

namespace {

// Shared, so that it outlasts a handler that destroys the stream, and can linger.
class Pump : public std::enable_shared_from_this<Pump> {
 public:
  Pump(EventLoop& loop, std::unique_ptr<Conduit> conduit)
      : loop_(loop), commons_(StreamCommons::of(loop)), conduit_(std::move(conduit)) {}
  ~Pump() { close(); }

  void start(StreamHandler& handler) {
    handler_ = &handler;
    schedule();
  }

  void write(std::string bytes) {
    if (bytes.empty() || !conduit_ || write_error_ != 0 || linger_) return;
    unsent_bytes_ += bytes.size();
    unsent_.push_back(std::move(bytes));
    schedule();
  }

  void write_in_place(size_t expected, const std::function<void(std::string&)>& append) {
    if (!conduit_ || write_error_ != 0 || linger_) return;
    if (unsent_.empty() || unsent_.back().capacity() - unsent_.back().size() < expected) {
      // A lone reply gets no more room than it needs, and a stream of them ever larger chunks.
      unsent_.emplace_back().reserve(std::max(expected, std::min(2 * unsent_bytes_, kLargestSharedChunk)));
    }
    const size_t before = unsent_.back().size();
    append(unsent_.back());
    unsent_bytes_ += unsent_.back().size() - before;
    schedule();
  }

  void pause_reading(bool paused) {
    if (std::exchange(paused_, paused) != paused) schedule();
  }

  void finish() {
    if (!conduit_ || linger_) return;
    handler_ = nullptr;
    paused_ = false;
    ++commons_.lingering();
    linger_.emplace(loop_).start(kLingerMs, [self = shared_from_this()] { self->close(); });
    flush();
    if (commons_.lingering() > kMaxLingering) return close();
    schedule();
  }

  // The stream is gone.
  void release() {
    if (!linger_) close();
  }

  size_t unsent_bytes() const { return unsent_bytes_; }

  bool broken() const { return write_error_ != 0 || !conduit_; }

  void buffer_little() {
    if (conduit_) conduit_->buffer_little();
  }

 private:
  friend StreamCommons;

  void close() {
    handler_ = nullptr;
    if (linger_) --commons_.lingering();
    linger_.reset();
    conduit_.reset();
    drop_unsent();
  }

  void drop_unsent() {
    unsent_.clear();
    unsent_bytes_ = 0;
  }

  void schedule() {
    if (!std::exchange(scheduled_, true)) commons_.enlist(shared_from_this());
  }

  bool has_bytes_for_socket() const { return !unsent_.empty() && !awaiting_room_ && conduit_->socket() >= 0; }

  void end_batch() {
    scheduled_ = just_read_ = false;
    if (!conduit_) return;
    if (!awaiting_room_) flush();
    if (owes_notice_ && !awaiting_room_) await_room();
    const bool wanted = (handler_ != nullptr || linger_) && (!paused_ || write_error_ != 0);
    if (wanted && !std::exchange(awaiting_data_, true)) conduit_->when_readable([this] { on_readable(); });
  }

  void on_readable() {
    const auto self = shared_from_this();
    awaiting_data_ = false;
    if (paused_) {
      if (write_error_ != 0) end(socket_error(MQRC_CONNECTION_BROKEN, "the connection broke", write_error_));
      return;
    }
    const ssize_t count = conduit_->receive(commons_.read_buffer(), kReadBytes);
    if (count == 0) return end({});
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
      return end(socket_error(MQRC_CONNECTION_BROKEN, "the connection broke", errno));
    }
    just_read_ = true;
    schedule();
    if (count > 0 && handler_ != nullptr)
      handler_->on_data({commons_.read_buffer(), static_cast<size_t>(count)});
  }

  void await_room() {
    awaiting_room_ = true;
    conduit_->when_writable([this] { on_writable(); });
  }

  void on_writable() {
    const auto self = shared_from_this();
    awaiting_room_ = false;
    flush();
    owes_notice_ = false;
    if (write_error_ != 0) return schedule();
    if (unsent_.empty() && handler_ != nullptr) handler_->on_drained();
  }

  void end(const Status& status) {
    StreamHandler* handler = handler_;
    close();
    if (handler != nullptr) handler->on_closed(status);
  }

  // A failed write is left for reading to report, because the peer's last words may still be unread.
  void flush() {
    while (!unsent_.empty()) {
      const ssize_t sent = send_front();
      if (sent >= 0) {
        consume(static_cast<size_t>(sent));
      } else if (errno == EAGAIN) {
        return await_room();
      } else if (errno != EINTR) {
        write_error_ = errno;
        drop_unsent();
        conduit_->shut_down(SHUT_RD);
      }
    }
    if (linger_) conduit_->shut_down(SHUT_WR);
  }

  ssize_t send_front() {
    std::array<iovec, kChunksPerWrite> parts;
    return conduit_->send(front_parts(parts));
  }

  std::span<iovec> front_parts(std::span<iovec> parts) {
    const size_t count = std::min(parts.size(), unsent_.size());
    for (size_t i = 0; i < count; ++i) {
      const size_t skipped = i == 0 ? front_sent_ : 0;
      parts[i] = {unsent_[i].data() + skipped, unsent_[i].size() - skipped};
    }
    return parts.first(count);
  }

  void consume(size_t count) {
    owes_notice_ |= unsent_bytes_ >= kLongBacklogBytes;
    unsent_bytes_ -= count;
    front_sent_ += count;
    while (!unsent_.empty() && front_sent_ >= unsent_.front().size()) {
      front_sent_ -= unsent_.front().size();
      unsent_.pop_front();
    }
  }

  EventLoop& loop_;
  StreamCommons& commons_;
  std::unique_ptr<Conduit> conduit_;  // Null once closed.
  std::optional<Timer> linger_;       // Its task keeps this object alive.
  StreamHandler* handler_ = nullptr;
  std::deque<std::string> unsent_;
  size_t front_sent_ = 0;
  size_t unsent_bytes_ = 0;
  int write_error_ = 0;
  bool paused_ = false;
  bool scheduled_ = false;
  bool just_read_ = false;  // In this batch.
  bool awaiting_data_ = false;
  bool awaiting_room_ = false;
  bool owes_notice_ = false;  // Of a long backlog, which may have gone without a wait.
};

class PumpedStream final : public Stream {
 public:
  PumpedStream(std::shared_ptr<Pump> pump, Peer peer) : pump_(std::move(pump)), peer_(std::move(peer)) {}
  ~PumpedStream() override { pump_->release(); }

  void start(StreamHandler& handler) override { pump_->start(handler); }
  void write(std::string bytes) override { pump_->write(std::move(bytes)); }
  void write_in_place(size_t expected, const std::function<void(std::string&)>& append) override {
    pump_->write_in_place(expected, append);
  }
  size_t unsent_bytes() const override { return pump_->unsent_bytes(); }
  bool broken() const override { return pump_->broken(); }
  void buffer_little() override { pump_->buffer_little(); }
  void pause_reading(bool paused) override { pump_->pause_reading(paused); }
  void finish() override { pump_->finish(); }
  const Peer& peer() const override { return peer_; }

 private:
  std::shared_ptr<Pump> pump_;
  Peer peer_;
};

}  // namespace

void StreamCommons::serve_enlisted() {
  serving_.swap(enlisted_);
  // Those that have been waiting go first: a getter has its message before the putter hears that it was put.
  std::ranges::partition(serving_, [](const auto& pump) { return !pump->just_read_; });
  const auto sends = std::ranges::count_if(serving_, &Pump::has_bytes_for_socket);
  if (sends >= kFewestSendsWorthBatching) send_together();
  for (const auto& pump : serving_) pump->end_batch();
  serving_.clear();
}

// What this leaves unsent, for whatever reason, is for flush().
void StreamCommons::send_together() {
  if (!sender_) sender_.emplace();
  constexpr size_t kMost = BatchSender::kMaxSends;
  std::array<Pump*, kMost> pumps;
  std::array<BatchSender::Send, kMost> sends;
  std::array<std::array<iovec, kChunksPerBatchedWrite>, kMost> parts;
  for (auto next = serving_.begin(); next != serving_.end() && sender_->available();) {
    size_t count = 0;
    for (; next != serving_.end() && count < kMost; ++next) {
      Pump& pump = **next;
      if (!pump.has_bytes_for_socket()) continue;
      pumps[count] = &pump;
      sends[count] = {pump.conduit_->socket(), pump.front_parts(parts[count])};
      ++count;
    }
    sender_->send({sends.data(), count});
    for (size_t i = 0; i < count; ++i) {
      if (sends[i].result > 0) pumps[i]->consume(static_cast<size_t>(sends[i].result));
    }
  }
}

std::unique_ptr<Stream> make_stream(EventLoop& loop, std::unique_ptr<Conduit> conduit, Peer peer) {
  return std::make_unique<PumpedStream>(std::make_shared<Pump>(loop, std::move(conduit)), std::move(peer));
}

}  // namespace tenace
