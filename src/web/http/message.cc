#include "web/http/message.h"

#include <algorithm>

#include "base/text.h"

namespace tenace::web {
namespace {

const std::string* find_field(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Fields::value_type::first);
  return found == fields.end() ? nullptr : &found->second;
}

std::optional<std::string> percent_decode(std::string_view text, bool plus_is_blank) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += plus_is_blank && text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const std::optional<std::string> byte = from_hex(text.substr(i + 1, 2));
    if (!byte || byte->size() != 1) return std::nullopt;
    plain += *byte;
    i += 2;
  }
  return plain;
}

// The value of `name` in "a=1; b=2".
std::optional<std::string> find_pair(std::string_view list, std::string_view name) {
  for (std::string_view pair : split(list, ';')) {
    pair = trim(pair);
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('=')) {
      std::string value(pair.substr(name.size() + 1));
      std::erase(value, '"');
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace

const std::string* HttpRequest::header(std::string_view name) const { return find_field(headers, name); }
const std::string* HttpRequest::parameter(std::string_view name) const { return find_field(query, name); }

std::string HttpRequest::parameter_or_empty(std::string_view name) const {
  const std::string* value = parameter(name);
  return value != nullptr ? *value : "";
}

std::optional<std::string> HttpRequest::cookie(std::string_view name) const {
  const std::string* cookies = header("cookie");
  return cookies != nullptr ? find_pair(*cookies, name) : std::nullopt;
}

std::string HttpRequest::media_type() const {
  const std::string* type = header("content-type");
  return type != nullptr ? to_lower(trim(split(*type, ';').front())) : "";
}

std::string HttpRequest::charset() const {
  const std::string* type = header("content-type");
  return type != nullptr ? find_pair(to_lower(*type), "charset").value_or("") : "";
}

bool HttpRequest::set_target(std::string_view target) {
  if (target.starts_with("http://") || target.starts_with("https://")) {
    target.remove_prefix(std::min(target.find('/', target.find("//") + 2), target.size()));
  }
  if (!target.starts_with('/')) return false;
  const size_t mark = target.find('?');
  for (const std::string_view segment : split(target.substr(0, mark).substr(1), '/')) {
    std::optional<std::string> plain = percent_decode(segment, false);
    if (!plain) return false;
    path.push_back(std::move(*plain));
  }
  if (mark == std::string_view::npos) return true;
  for (const std::string_view pair : split(target.substr(mark + 1), '&')) {
    const size_t equals = pair.find('=');
    auto name = percent_decode(pair.substr(0, equals), true);
    auto value = percent_decode(equals == std::string_view::npos ? "" : pair.substr(equals + 1), true);
    if (!name || !value) return false;
    if (!pair.empty()) query.emplace_back(std::move(*name), std::move(*value));
  }
  return true;
}

HttpResponse& HttpResponse::with(std::string name, std::string value) {
  headers.emplace_back(std::move(name), std::move(value));
  return *this;
}

HttpResponse content_response(std::string_view type, std::string body) {
  return {200, {{"Content-Type", std::string(type)}}, std::move(body)};
}

HttpResponse json_response(const Json& json, int status) {
  HttpResponse response = content_response(kJsonType, json.dump() + "\n");
  response.status = status;
  return response;
}

}  // namespace tenace::web
