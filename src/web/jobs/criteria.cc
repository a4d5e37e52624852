#include "web/jobs/criteria.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "base/text.h"
#include "message/charset.h"
#include "transfer/unload/selection.h"
#include "web/http/failure.h"
#include "web/limits.h"
#include "web/rest/message_view.h"

namespace tenace::web {
namespace {

std::optional<std::string> hex_id(std::string_view text) {
  if (text.starts_with("ID:")) text.remove_prefix(3);
  return text.size() == 2 * sizeof(MQBYTE24) ? from_hex(text) : std::nullopt;
}

// Unlike find(), it takes linear time whatever the two hold.
bool holds_bytes(std::string_view data, std::string_view part) {
  return memmem(data.data(), data.size(), part.data(), part.size()) != nullptr;
}

bool has_property(const Properties& properties, const std::string& name,
                  const std::optional<std::string>& value) {
  const Property* property = find_property(properties, name);
  return property != nullptr && (!value || readable_value(*property) == *value);
}

}  // namespace

Result<std::string> parse_id(std::string_view what, std::string_view text) {
  if (text.empty()) return std::string();
  if (std::optional<std::string> id = hex_id(trim(text))) return std::move(*id);
  if (text.size() > sizeof(MQBYTE24))
    return bad_request(fmt::format("The {} must be 48 hexadecimal digits, or up to 24 bytes of text.", what));
  return std::string(text).append(sizeof(MQBYTE24) - text.size(), '\0');
}

Result<uint64_t> parse_token(const std::string& text) {
  const int64_t token = parse_integer(text).value_or(0);
  if (token <= 0) return bad_request("'" + text + "' is not a message's token.");
  return static_cast<uint64_t>(token);
}

Result<Criteria> Criteria::from_json(const Json& json) {
  if (!json.is_null() && json.kind() != Json::Kind::kObject) return bad_request("where must be an object.");
  Criteria criteria;
  for (const auto& [name, value] : json.members()) TENACE_TRY(criteria.take(name, value));
  if (criteria.value_ && criteria.property_.empty())
    return bad_request("A value needs the name of its property.");
  return criteria;
}

// A misspelt or empty condition must not widen what is deleted.
Status Criteria::take(const std::string& name, const Json& value) {
  const std::string& text = value.text();
  const bool is_text = !text.empty(), is_number = value.kind() == Json::Kind::kInteger;
  if (text.size() > kMaxSoughtBytes)
    return bad_request(fmt::format("The {} to look for may have at most {} bytes.", name, kMaxSoughtBytes));
  if (name == "message_id" && is_text) {
    TENACE_ASSIGN(message_id_, parse_id("message id", text));
  } else if (name == "correlation_id" && is_text) {
    if (text.size() > sizeof(MQBYTE24) && !hex_id(trim(text))) long_correlation_ = text;
    TENACE_ASSIGN(
        correlation_id_,
        parse_id("correlation id", long_correlation_.empty() ? text : text.substr(0, sizeof(MQBYTE24))));
  } else if (name == "text" && is_text) {
    text_ = to_lower(text);
    TENACE_ASSIGN(ebcdic_text_, convert_text(text, {}, {kUsualEbcdicCcsid}));
    TENACE_ASSIGN(const std::string back, convert_text(ebcdic_text_, {kUsualEbcdicCcsid}, {}));
    if (back != text) ebcdic_text_.clear();
  } else if (name == "property" && is_text) {
    property_ = canonical_property_name(text);
  } else if (name == "value" && value.kind() == Json::Kind::kText) {
    value_ = text;
  } else if (name == "persistent" && value.kind() == Json::Kind::kBool) {
    persistent_ = value.boolean();
  } else if ((name == "since_ms" || name == "until_ms" || name == "reason") && is_number) {
    (name == "reason" ? reason_ : name == "since_ms" ? since_ms_ : until_ms_) = value.integer();
  } else {
    return bad_request("where has no member '" + name + "' that takes this value. See /openapi.json.");
  }
  return {};
}

void Criteria::narrow(GetRequest& get) const {
  std::ranges::copy(message_id_, get.md.MsgId);
  std::ranges::copy(correlation_id_, get.md.CorrelId);
}

bool Criteria::matches_descriptor(const MQMD& md) const {
  // To the engine, an id of zeros means any.
  if (!message_id_.empty() && message_id_ != bytes_of(md.MsgId)) return false;
  if (!correlation_id_.empty() && correlation_id_ != bytes_of(md.CorrelId)) return false;
  if (persistent_ && *persistent_ != (md.Persistence == MQPER_PERSISTENT)) return false;
  if (!since_ms_ && !until_ms_) return true;
  const std::optional<int64_t> put_ms = put_wall_ms(md);
  return put_ms && *put_ms >= since_ms_.value_or(INT64_MIN) && *put_ms <= until_ms_.value_or(INT64_MAX);
}

bool Criteria::has_text(const Content& data) const {
  const bool is_string = data.format.name == "MQSTR";
  if (is_string && data.format.ccsid != kUtf8Ccsid) {
    if (const std::optional<std::string> text = readable_text(data))
      return holds_bytes(to_lower(*text), text_);
  }
  return holds_bytes(to_lower(data.data.view()), text_) ||
         (!is_string && !ebcdic_text_.empty() && holds_bytes(data.data.view(), ebcdic_text_));
}

bool Criteria::matches(std::string_view queue, const Message& message) const {
  if (!matches_descriptor(message.md())) return false;
  if (!reads_data()) return true;
  const MessageView view(queue, message);
  const Properties& properties = view.content.properties;
  return (!reason_ || *reason_ == (view.dead_letter ? view.dead_letter->reason : 0)) &&
         (property_.empty() || has_property(properties, property_, value_)) &&
         (long_correlation_.empty() || has_property(properties, "JMSCorrelationID", long_correlation_)) &&
         (text_.empty() || has_text(view.content.rest));
}

}  // namespace tenace::web
