#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "net/event_loop.h"
#include "net/stream.h"
#include "web/http/codec.h"
#include "web/http/message.h"

namespace tenace::web {

class HttpConnection;

// One request and its response. Once it is answered, or the client has gone, its calls do nothing.
class Exchange {
 public:
  explicit Exchange(Peer from) : peer(std::move(from)) {}

  // `then` runs when request.body is whole, perhaps inside this call. A longer body is answered with 413.
  void read_body(size_t limit_bytes, std::function<void()> then);
  void respond(HttpResponse response);
  // Sends all but the last byte of the body, and runs `then` once the client has taken that. The exchange
  // stays open until complete(). A respond() meanwhile closes the connection, which leaves the body visibly
  // short.
  void respond_in_part(HttpResponse response, std::function<void()> then);
  void complete();
  bool open() const { return connection_ != nullptr; }

  const Peer peer;
  HttpRequest request;
  // Runs once, after the response or when the client has gone.
  std::function<void()> on_end;

 private:
  friend class HttpConnection;
  HttpConnection* connection_ = nullptr;
};

// What the connections of one server share.
struct HttpHub {
  EventLoop& loop;
  const Clock& clock;
  // Gets each request as soon as its head has arrived.
  std::function<void(const std::shared_ptr<Exchange>&)> handler;
  std::function<void(HttpConnection&)> on_closed;
  size_t held_bytes = 0;
  std::map<int, uint64_t> responses_by_status;
};

// Takes one request at a time, and reads the next only when the response has left.
class HttpConnection final : public StreamHandler, public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpHub& hub, std::unique_ptr<Stream> stream);
  ~HttpConnection() override;

  void start();
  // Once a second. Time-outs are counted in these, so a pause of the server itself times nobody out.
  void tick();
  // Closes at once, unless a request is being answered; then after that.
  void close_soon();
  // For how long it has had no whole request; none if it has one.
  std::optional<int> seconds_without_request() const;

 private:
  friend class Exchange;
  enum class Phase : uint8_t { kIdle, kHead, kHandling, kBody, kWriting, kClosed };

  void on_data(std::string_view bytes) override;
  void on_drained() override;
  void on_closed(const Status& status) override;

  void enter(Phase phase);
  void parse();
  void read_body(size_t limit_bytes, std::function<void()> then);
  Status check_body_size(uint64_t bytes) const;
  void respond(HttpResponse response);
  void respond_in_part(HttpResponse response, std::function<void()> then);
  void write_head(HttpResponse& response);
  void write_body(std::string bytes);
  void complete();
  void end_exchange();
  void hold(size_t bytes);
  void close();

  HttpHub& hub_;
  std::unique_ptr<Stream> stream_;
  Phase phase_ = Phase::kIdle;
  std::string input_;
  std::shared_ptr<Exchange> exchange_;
  std::optional<RequestParser> parser_;  // Writes into exchange_.
  std::function<void()> on_body_;
  std::function<void()> on_taken_;
  std::string last_byte_;  // Not empty while a response is sent in part.
  size_t body_limit_ = 0;
  size_t held_bytes_ = 0;
  size_t bytes_at_last_progress_ = 0;
  int stalled_seconds_ = 0;
  bool closing_ = false;
};

}  // namespace tenace::web
