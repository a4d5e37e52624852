// The only file that includes Boost.Beast.
#include "web/http/codec.h"

#include <algorithm>

// Beast 1.81 wrongly asserts that a last chunk is not offered again while it is under five bytes long, so a
// peer could end the process by sending it slowly.
#define BOOST_DISABLE_ASSERTS
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/fields.hpp>

#include "base/text.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

namespace http = boost::beast::http;
using ErrorCode = boost::beast::error_code;
using Text = boost::beast::string_view;

constexpr unsigned kHttp11 = 11;
constexpr size_t kMaxResponseHeaderBytes = 65'000;  // Beast throws beyond 64 KiB.

Error head_too_large() {
  return {kHeadTooLarge, "A request may have " + std::to_string(kMaxHeaders) + " headers, and " +
                             std::to_string(kMaxHeadBytes) + " bytes before its body."};
}

}  // namespace

class RequestParser::Reader final : public http::basic_parser<true> {
 public:
  explicit Reader(HttpRequest& request) : request_(request) {
    header_limit(kMaxHeadBytes);
    body_limit(UINT64_MAX);  // The limit depends on the route, so the connection keeps it.
  }

  Result<size_t> feed(std::string_view bytes) {
    const bool in_head = !is_header_done();
    size_t used = 0;
    ErrorCode code;
    while (!code && used < bytes.size() && !is_done() && in_head != is_header_done()) {
      used += put(boost::asio::const_buffer(bytes.data() + used, bytes.size() - used), code);
    }
    if (in_head) head_bytes_ += used;
    const size_t unfinished = code == http::error::need_more ? bytes.size() - used : 0;
    if (code == http::error::header_limit || (in_head ? head_bytes_ : 0) + unfinished > kMaxHeadBytes) {
      return head_too_large();
    }
    if (code && code != http::error::need_more)
      return bad_request("This is not HTTP/1.1: " + code.message() + ".");
    TENACE_TRY(status_);
    return used;
  }

 private:
  void on_request_impl(http::verb, Text method, Text target, int, ErrorCode&) override {
    request_.method = method;
    if (!request_.set_target(target))
      status_ = bad_request("The address is not valid. Write a % in a name as %25.");
  }

  void on_field_impl(http::field, Text name, Text value, ErrorCode& code) override {
    if (head_read_) return;  // A trailer must not pass for a header.
    if (request_.headers.size() == kMaxHeaders) code = http::error::header_limit;
    request_.headers.emplace_back(to_lower(name), value);
  }

  void on_header_impl(ErrorCode&) override {
    head_read_ = true;
    // Otherwise a proxy and this server could disagree on where the request ends.
    for (const auto& [name, value] : request_.headers) {
      if (name == "transfer-encoding" && to_lower(value) != "chunked") {
        status_ = bad_request("The only Transfer-Encoding is chunked.");
      }
    }
  }

  size_t on_body_impl(Text bytes, ErrorCode&) override {
    request_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t, Text bytes, ErrorCode& code) override {
    return on_body_impl(bytes, code);
  }

  void on_response_impl(int, Text, int, ErrorCode&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, ErrorCode&) override {}
  void on_chunk_header_impl(uint64_t, Text, ErrorCode&) override {}
  void on_finish_impl(ErrorCode&) override {}

  HttpRequest& request_;
  Status status_;
  size_t head_bytes_ = 0;
  bool head_read_ = false;
};

RequestParser::RequestParser(HttpRequest& request) : reader_(std::make_unique<Reader>(request)) {}
RequestParser::~RequestParser() = default;

Result<size_t> RequestParser::feed(std::string_view bytes) { return reader_->feed(bytes); }
bool RequestParser::has_head() const { return reader_->is_header_done(); }
bool RequestParser::done() const { return reader_->is_done(); }
bool RequestParser::keep_alive() const { return reader_->keep_alive(); }

std::optional<uint64_t> RequestParser::declared_body_bytes() const {
  const auto length = reader_->content_length();
  return length ? std::optional(*length) : std::nullopt;
}

std::string encode_head(const HttpResponse& response) {
  http::fields fields;
  for (const auto& [name, value] : response.headers) {
    std::string safe = value.substr(0, kMaxResponseHeaderBytes);
    std::ranges::replace_if(safe, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    fields.insert(name, safe);
  }
  return boost::beast::buffers_to_string(http::fields::writer(fields, kHttp11, response.status).get());
}

}  // namespace tenace::web
