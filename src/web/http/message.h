#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.h"

namespace tenace::web {

using Fields = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method;
  std::vector<std::string> path;  // Its segments, each decoded. "/" has one, which is empty.
  Fields query;                   // Decoded.
  Fields headers;                 // Names in lower case.
  std::string body;

  // Null if it is absent. A header's `name` is in lower case.
  const std::string* header(std::string_view name) const;
  const std::string* parameter(std::string_view name) const;
  std::string parameter_or_empty(std::string_view name) const;
  std::optional<std::string> cookie(std::string_view name) const;
  // Of Content-Type, in lower case; empty if absent.
  std::string media_type() const;
  std::string charset() const;

  // Fills path and query. False if `target` is not a path, or is badly encoded.
  bool set_target(std::string_view target);
};

struct HttpResponse {
  int status = 200;
  Fields headers;
  std::string body;

  HttpResponse& with(std::string name, std::string value);
};

HttpResponse content_response(std::string_view type, std::string body);
HttpResponse json_response(const Json& json, int status = 200);

inline constexpr std::string_view kJsonType = "application/json;charset=utf-8";
inline constexpr std::string_view kTextType = "text/plain;charset=utf-8";

}  // namespace tenace::web
