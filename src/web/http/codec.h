#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "web/http/message.h"

// HTTP/1.1 as bytes. It keeps Boost.Beast, which compiles slowly, behind one file.
namespace tenace::web {

// Reads one request into `request`. It pauses after the head, so that the caller can judge it first.
class RequestParser {
 public:
  explicit RequestParser(HttpRequest& request);
  ~RequestParser();

  // Returns how many bytes it used. The rest must be given again, with what follows them.
  Result<size_t> feed(std::string_view bytes);

  bool has_head() const;
  bool done() const;
  // These need has_head().
  std::optional<uint64_t> declared_body_bytes() const;
  bool keep_alive() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

// The status line and the headers. A control character in a value becomes a blank.
std::string encode_head(const HttpResponse& response);

}  // namespace tenace::web
