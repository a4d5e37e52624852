#include "net/tls_stream.h"

#include <mutex>

namespace tenace {
namespace {

constexpr char kTlsHandshakeRecord = 0x16;
constexpr std::string_view kTlsHandshakeFailureAlert{"\x15\x03\x03\x00\x02\x02\x28", 7};
// A session's buffer keeps the size of the most that it was ever given at once.
constexpr size_t kTlsSendBytes = size_t{64} << 10;

// What is no valid record is left to the session, which refuses it.
bool awaits_rest_of_record(std::string_view bytes) {
  constexpr size_t kHeadBytes = 5, kLongestRecord = 16384;
  if (bytes.size() < kHeadBytes) return true;
  const size_t length = static_cast<uint8_t>(bytes[3]) * size_t{256} + static_cast<uint8_t>(bytes[4]);
  return bytes[1] == 3 && length <= kLongestRecord && bytes.size() < kHeadBytes + length;
}

class TlsStream final : public Stream, StreamHandler {
 public:
  TlsStream(std::unique_ptr<Stream> inner, SessionMaker make_session)
      : inner_(std::move(inner)), peer_(inner_->peer()), make_session_(std::move(make_session)) {}

  TlsStream(std::unique_ptr<Stream> inner, TlsSession session)
      : inner_(std::move(inner)), peer_(inner_->peer()), session_(std::move(session)) {
    std::string none;
    // A session that cannot even say hello fails again with the peer's first bytes, or times out.
    (void)session_->receive("", none);
    inner_->write(session_->take_output());
  }

  void start(StreamHandler& handler) override {
    handler_ = &handler;
    inner_->start(*this);
  }

  void write(std::string bytes) override {
    if (is_plain()) return inner_->write(std::move(bytes));
    if (!peer_.tls) {
      held_ += bytes;
      return;
    }
    for (size_t at = 0; at < bytes.size(); at += kTlsSendBytes) {
      session_->send(std::string_view(bytes).substr(at, kTlsSendBytes));
      inner_->write(session_->take_output());
    }
  }

  void write_in_place(size_t expected, const std::function<void(std::string&)>& append) override {
    is_plain() ? inner_->write_in_place(expected, append) : Stream::write_in_place(expected, append);
  }

  size_t unsent_bytes() const override { return held_.size() + inner_->unsent_bytes(); }
  bool broken() const override { return inner_->broken(); }
  void buffer_little() override { inner_->buffer_little(); }
  void pause_reading(bool paused) override {
    paused_ = paused;
    inner_->pause_reading(paused_ || (!hello_.empty() && !make_session_));
  }
  const Peer& peer() const override { return peer_; }

  void finish() override {
    handler_ = nullptr;
    if (session_) {
      session_->send_close();
      inner_->write(session_->take_output());
    }
    inner_->finish();
  }

 private:
  bool is_plain() const { return !session_ && hello_.empty(); }

  void on_session(Result<TlsSession> session) {
    if (handler_ == nullptr) return;
    if (!session.ok()) {
      inner_->write(std::string(kTlsHandshakeFailureAlert));
      return fail(session.error());
    }
    session_ = std::move(*session);
    inner_->pause_reading(paused_);
    on_data(std::exchange(hello_, {}));
  }

  void on_data(std::string_view bytes) override {
    if (hello_.empty() && !bytes.starts_with(kTlsHandshakeRecord)) make_session_ = nullptr;
    if (make_session_) {
      if (awaits_rest_of_record(hello_ += bytes)) return;
      inner_->pause_reading(true);
      return std::exchange(make_session_, nullptr)(
          hello_, [this, alive = std::weak_ptr(alive_)](Result<TlsSession> session) {
            if (!alive.expired()) on_session(std::move(session));
          });
    }
    if (!session_) return handler_->on_data(bytes);

    std::string plain;
    const Status status = session_->receive(bytes, plain);
    inner_->write(session_->take_output());
    if (!peer_.tls && session_->info()) {
      peer_.tls = session_->info();
      write(std::exchange(held_, {}));
    }
    const std::weak_ptr<bool> alive = alive_;
    if (!plain.empty()) handler_->on_data(plain);
    if (!status.ok() && !alive.expired() && handler_ != nullptr) fail(status.error());
  }

  void on_drained() override { handler_->on_drained(); }
  void on_closed(const Status& status) override { std::exchange(handler_, nullptr)->on_closed(status); }

  void fail(const Error& error) {
    inner_->finish();
    std::exchange(handler_, nullptr)->on_closed(error);
  }

  std::unique_ptr<Stream> inner_;
  Peer peer_;
  SessionMaker make_session_;  // Until the first record.
  std::string hello_;          // The peer's first bytes, while the session is being made.
  bool paused_ = false;
  std::optional<TlsSession> session_;
  std::string held_;  // Written during the handshake.
  StreamHandler* handler_ = nullptr;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

class BlockingTlsStream final : public BlockingStream {
 public:
  BlockingTlsStream(std::unique_ptr<BlockingStream> inner, TlsSession session)
      : inner_(std::move(inner)), session_(std::move(session)) {}

  Status shake_hands(int64_t timeout_ms) {
    status_ = session_.receive("", plain_);
    while (true) {
      const Status sent = inner_->send(session_.take_output(), timeout_ms);
      if (!status_.ok() || session_.info()) return status_;
      char buffer[4096];
      const Result<size_t> count =
          sent.ok() ? inner_->receive(buffer, sizeof buffer, timeout_ms) : sent.error();
      // A peer that refuses says so. One that vanishes is worth another try, as on a plain connection.
      if (!count.ok() || *count == 0) {
        return Error{count.ok() ? MQRC_Q_MGR_NOT_AVAILABLE : MQRC_CONNECTION_BROKEN,
                     "the TLS handshake failed: " + (count.ok() ? "no answer came" : count.error().text)};
      }
      status_ = session_.receive({buffer, *count}, plain_);
    }
  }

  Status send(std::string_view bytes, int64_t timeout_ms) override {
    for (size_t at = 0; at < bytes.size(); at += kTlsSendBytes) {
      std::unique_lock lock(session_mutex_);
      session_.send(bytes.substr(at, kTlsSendBytes));
      const std::string output = session_.take_output();
      lock.unlock();
      TENACE_TRY(inner_->send(output, timeout_ms));
    }
    return {};
  }

  Result<size_t> receive(char* buffer, size_t capacity, int64_t timeout_ms) override {
    while (plain_.empty()) {
      TENACE_TRY(status_);
      TENACE_ASSIGN(const size_t count, inner_->receive(buffer, capacity, timeout_ms));
      if (count == 0) return count;
      const std::lock_guard lock(session_mutex_);
      status_ = session_.receive({buffer, count}, plain_);
    }
    const size_t count = plain_.copy(buffer, capacity);
    plain_.erase(0, count);
    return count;
  }

  void shut_down() override { inner_->shut_down(); }
  void forget() override { inner_->forget(); }
  void give_up_sending_if(Verdict hopeless) override { inner_->give_up_sending_if(std::move(hopeless)); }
  bool is_private() const override { return true; }

 private:
  std::unique_ptr<BlockingStream> inner_;
  std::mutex session_mutex_;  // Never held while waiting, since one thread may send while another receives.
  TlsSession session_;
  std::string plain_;  // This and status_ are the receiving thread's.
  Status status_;
};

}  // namespace

std::unique_ptr<Stream> call_over_tls(std::unique_ptr<Stream> stream, TlsSession session) {
  return std::make_unique<TlsStream>(std::move(stream), std::move(session));
}

std::unique_ptr<Stream> answer_with_optional_tls(std::unique_ptr<Stream> stream,
                                                 std::function<Result<TlsSession>()> make_session) {
  return answer_with_optional_tls(
      std::move(stream), [make_session = std::move(make_session)](std::string_view, const SessionMade& made) {
        made(make_session());
      });
}

std::unique_ptr<Stream> answer_with_optional_tls(std::unique_ptr<Stream> stream, SessionMaker make_session) {
  return std::make_unique<TlsStream>(std::move(stream), std::move(make_session));
}

Result<std::unique_ptr<BlockingStream>> call_over_tls(std::unique_ptr<BlockingStream> stream,
                                                      TlsSession session, int64_t timeout_ms) {
  auto secured = std::make_unique<BlockingTlsStream>(std::move(stream), std::move(session));
  TENACE_TRY(secured->shake_hands(timeout_ms));
  return std::unique_ptr<BlockingStream>(std::move(secured));
}

}  // namespace tenace
