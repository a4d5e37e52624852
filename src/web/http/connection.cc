#include "web/http/connection.h"

#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr int kNoContent = 204;

// Whatever a response holds, a browser must not run, frame or keep it, unless the response says otherwise.
void add_standard_headers(HttpResponse& response, int64_t wall_ms) {
  const auto unless_set = [&](const char* name, const char* value) {
    for (const auto& header : response.headers) {
      if (header.first == name) return;
    }
    response.with(name, value);
  };
  unless_set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox");
  unless_set("Cache-Control", "no-store");
  response.with("X-Content-Type-Options", "nosniff")
      .with("Date", format_utc(wall_ms, "%a, %d %b %Y %H:%M:%S GMT"));
  if (response.status != kNoContent) response.with("Content-Length", std::to_string(response.body.size()));
}

}  // namespace

void Exchange::read_body(size_t limit_bytes, std::function<void()> then) {
  if (open()) connection_->shared_from_this()->read_body(limit_bytes, std::move(then));
}

void Exchange::respond(HttpResponse response) {
  if (open()) connection_->shared_from_this()->respond(std::move(response));
}

void Exchange::respond_in_part(HttpResponse response, std::function<void()> then) {
  if (open()) connection_->shared_from_this()->respond_in_part(std::move(response), std::move(then));
}

void Exchange::complete() {
  if (open()) connection_->shared_from_this()->complete();
}

HttpConnection::HttpConnection(HttpHub& hub, std::unique_ptr<Stream> stream)
    : hub_(hub), stream_(std::move(stream)) {}

HttpConnection::~HttpConnection() {
  end_exchange();
  hold(0);
}

void HttpConnection::start() { stream_->start(*this); }

void HttpConnection::enter(Phase phase) {
  phase_ = phase;
  stalled_seconds_ = 0;
  bytes_at_last_progress_ = phase == Phase::kWriting ? stream_->unsent_bytes() : 0;
}

void HttpConnection::hold(size_t bytes) { hub_.held_bytes += bytes - std::exchange(held_bytes_, bytes); }

void HttpConnection::on_data(std::string_view bytes) {
  const auto self = shared_from_this();
  if (closing_ && phase_ == Phase::kWriting) return;
  input_.append(bytes);
  parse();
}

void HttpConnection::parse() {
  if (phase_ == Phase::kIdle && !input_.empty()) {
    exchange_ = std::make_shared<Exchange>(stream_->peer());
    exchange_->connection_ = this;
    parser_.emplace(exchange_->request);
    enter(Phase::kHead);
  }
  // Reading on during a request is how a client that has gone is noticed, before a get takes a message for
  // it.
  const bool wants_input = phase_ == Phase::kIdle || phase_ == Phase::kHead || phase_ == Phase::kBody;
  stream_->pause_reading(!wants_input && input_.size() > kMaxHeadBytes);
  if (phase_ != Phase::kHead && phase_ != Phase::kBody) return;

  const Result<size_t> used = parser_->feed(input_);
  const Status status = used.ok() ? check_body_size(exchange_->request.body.size()) : used.status();
  if (!status.ok()) {
    closing_ = true;
    return respond(failure_response(status.error()));
  }
  input_.erase(0, *used);
  hold(exchange_->request.body.size());
  if (phase_ == Phase::kHead && parser_->has_head()) {
    enter(Phase::kHandling);
    hub_.handler(std::shared_ptr(exchange_));
  } else if (phase_ == Phase::kBody && parser_->done()) {
    enter(Phase::kHandling);
    std::exchange(on_body_, {})();
  }
}

Status HttpConnection::check_body_size(uint64_t bytes) const {
  if (phase_ != Phase::kBody) return {};
  if (bytes > body_limit_) {
    return Error{kBodyTooLarge,
                 fmt::format("The body of this request may have at most {} bytes.", body_limit_)};
  }
  if (hub_.held_bytes - held_bytes_ + bytes <= kMaxHeldBytes) return {};
  return Error{kOverloaded,
               fmt::format("The requests under way hold {} MiB, which is the limit.", kMaxHeldBytes >> 20)};
}

void HttpConnection::read_body(size_t limit_bytes, std::function<void()> then) {
  body_limit_ = limit_bytes;
  on_body_ = std::move(then);
  enter(Phase::kBody);
  const Status fits = check_body_size(parser_->declared_body_bytes().value_or(0));
  if (!fits.ok()) return respond(failure_response(fits.error()));
  const std::string* expect = exchange_->request.header("expect");
  if (expect != nullptr && to_lower(*expect) == "100-continue" && !parser_->done()) {
    stream_->write(encode_head({.status = 100}));
  }
  parse();
}

void HttpConnection::respond(HttpResponse response) {
  if (!last_byte_.empty()) return close();
  write_head(response);
  write_body(exchange_->request.method != "HEAD" ? std::move(response.body) : "");
  end_exchange();
}

void HttpConnection::respond_in_part(HttpResponse response, std::function<void()> then) {
  TENACE_CHECK(!response.body.empty() && last_byte_.empty());
  stream_->buffer_little();
  write_head(response);
  last_byte_ = response.body.back();
  response.body.pop_back();
  on_taken_ = std::move(then);
  write_body(std::move(response.body));
}

void HttpConnection::complete() {
  write_body(std::exchange(last_byte_, {}));
  end_exchange();
}

void HttpConnection::write_head(HttpResponse& response) {
  // After a body that was not read, nobody can tell where the next request starts.
  closing_ = closing_ || !parser_->done() || !parser_->keep_alive();
  add_standard_headers(response, hub_.clock.wall_ms());
  response.with("Connection", closing_ ? "close" : "keep-alive");
  ++hub_.responses_by_status[response.status];
  stream_->write(encode_head(response));
}

void HttpConnection::write_body(std::string bytes) {
  stream_->write(std::move(bytes));
  if (closing_) stream_->pause_reading(false);
  hold(stream_->unsent_bytes());
  enter(Phase::kWriting);
  // The stream writes at the end of this batch, and says nothing if that needs no wait.
  hub_.loop.post([weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->on_drained();
  });
}

void HttpConnection::on_drained() {
  const auto self = shared_from_this();
  if (phase_ != Phase::kWriting || stream_->unsent_bytes() > 0) return;
  if (on_taken_) {
    if (stream_->broken()) return close();
    enter(Phase::kHandling);
    return std::exchange(on_taken_, {})();
  }
  hold(0);
  if (closing_) {
    stream_->finish();
    return close();
  }
  enter(Phase::kIdle);
  parse();
}

void HttpConnection::end_exchange() {
  const std::shared_ptr<Exchange> exchange = std::move(exchange_);
  parser_.reset();
  on_body_ = {};
  on_taken_ = {};
  if (!exchange) return;
  exchange->connection_ = nullptr;
  if (exchange->on_end) std::exchange(exchange->on_end, {})();
}

void HttpConnection::on_closed(const Status&) { close(); }

void HttpConnection::close() {
  const auto self = shared_from_this();
  phase_ = Phase::kClosed;
  end_exchange();
  hub_.on_closed(*this);
}

void HttpConnection::close_soon() {
  closing_ = true;
  if (phase_ != Phase::kHandling && phase_ != Phase::kWriting) close();
}

std::optional<int> HttpConnection::seconds_without_request() const {
  return phase_ == Phase::kIdle || phase_ == Phase::kHead ? std::optional(stalled_seconds_) : std::nullopt;
}

void HttpConnection::tick() {
  if (phase_ == Phase::kHandling || phase_ == Phase::kClosed) return;
  const size_t bytes = phase_ == Phase::kBody      ? exchange_->request.body.size()
                       : phase_ == Phase::kWriting ? stream_->unsent_bytes()
                                                   : 0;
  if (std::max(bytes, bytes_at_last_progress_) - std::min(bytes, bytes_at_last_progress_) >=
      kMinProgressBytes) {
    bytes_at_last_progress_ = bytes;
    stalled_seconds_ = 0;
  }
  if (++stalled_seconds_ <= (phase_ == Phase::kIdle ? kIdleSeconds : kStallSeconds)) return;
  if (!exchange_) return close();
  respond(failure_response(
      {kRequestTimedOut, fmt::format("The request stalled for {} seconds.", kStallSeconds)}));
}

}  // namespace tenace::web
