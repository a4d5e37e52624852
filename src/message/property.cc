#include "message/property.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <fmt/core.h>

#include "base/bytes.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"JMSCorrelationID", "jms.Cid"}, {"JMSDeliveryMode", "jms.Dlv"}, {"JMSDestination", "jms.Dst"},
    {"JMSExpiration", "jms.Exp"},    {"JMSPriority", "jms.Pri"},     {"JMSReplyTo", "jms.Rto"},
    {"JMSTimestamp", "jms.Tms"},     {"JMSType", "mcd.Type"},        {"JMSXGroupID", "jms.Gid"},
    {"JMSXGroupSeq", "jms.Seq"},     {"MQTopicString", "mqps.Top"},  {"MQSubUserData", "mqps.Sud"},
    {"MQIsRetained", "mqps.Ret"},    {"MQPubOptions", "mqps.Pub"},   {"MQPubLevel", "mqps.Pbl"},
    {"MQPubTime", "mqps.Pts"},       {"MQPubSeqNum", "mqps.Seq"},    {"MQPubStrIntData", "mqps.Sid"},
    {"MQPubFormat", "mqps.Pfmt"},
};
constexpr std::string_view kSelectorWords[] = {"NULL",    "TRUE", "FALSE", "NOT", "AND",   "OR",
                                               "BETWEEN", "LIKE", "IN",    "IS",  "ESCAPE"};

template <typename Number>
Number number_in(const std::string& bytes) {
  Number number = 0;
  std::memcpy(&number, bytes.data(), std::min(sizeof number, bytes.size()));
  return number;
}

template <typename Number>
std::optional<std::string> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return std::string(bytes_of(number));
}

bool is_name_character(char c) {
  return (c & 0x80) != 0 || c == '_' || c == '$' || c == '-' || c == '.' || (c >= '0' && c <= '9') ||
         ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

}  // namespace

const Property* find_property(const Properties& properties, std::string_view canonical_name) {
  const auto found = std::ranges::find(properties, canonical_name, &Property::name);
  return found == properties.end() ? nullptr : &*found;
}

std::string canonical_property_name(std::string_view name) {
  for (const auto& [synonym, path] : kSynonyms) {
    if (name == path) return std::string(synonym);
  }
  const bool is_plain_user_name = name.starts_with("usr.") && name.find('.', 4) == name.npos;
  return std::string(name.substr(is_plain_user_name ? 4 : 0));
}

std::string property_path(std::string_view name) {
  for (const auto& [synonym, path] : kSynonyms) {
    if (name == synonym) return std::string(path);
  }
  return (name.find('.') == name.npos ? "usr." : "") + std::string(name);
}

Status check_property_name(std::string_view name) {
  const bool is_well_formed = !name.empty() && name.size() <= kMaxPropertyNameLength && is_utf8(name) &&
                              std::ranges::all_of(name, is_name_character) && name.find("..") == name.npos &&
                              name.find_first_of(".-0123456789") != 0 && !name.ends_with('.');
  if (is_well_formed && std::ranges::count(kSelectorWords, to_upper(name)) == 0) return {};
  return Error{
      MQRC_PROPERTY_NAME_ERROR,
      fmt::format("'{}' is not a property name: use letters, digits and '_', with single dots between "
                  "parts, and no selector keyword",
                  name.substr(0, 64))};
}

int64_t property_integer(const Property& property) {
  if (property.type == MQTYPE_INT8) return number_in<int8_t>(property.value);
  if (property.type == MQTYPE_INT16) return number_in<int16_t>(property.value);
  return property.type == MQTYPE_INT64 ? number_in<int64_t>(property.value)
                                       : number_in<int32_t>(property.value);
}

double property_real(const Property& property) {
  return property.type == MQTYPE_FLOAT32 ? number_in<float>(property.value)
                                         : number_in<double>(property.value);
}

std::string property_text(const Property& property) {
  switch (property.type) {
    case MQTYPE_NULL:
    case MQTYPE_STRING:
      return property.value;
    case MQTYPE_BYTE_STRING:
      return to_hex(property.value);
    case MQTYPE_BOOLEAN:
      return property_integer(property) != 0 ? "1" : "0";
    case MQTYPE_FLOAT32:
      return fmt::format("{}", number_in<float>(property.value));
    case MQTYPE_FLOAT64:
      return fmt::format("{}", property_real(property));
    default:
      return std::to_string(property_integer(property));
  }
}

std::optional<std::string> parse_property_value(int32_t type, std::string_view text) {
  switch (type) {
    case MQTYPE_BYTE_STRING:
      return from_hex(trim(text));
    case MQTYPE_BOOLEAN: {
      const std::string word = to_upper(trim(text));
      const int32_t is_true = word == "1" || word == "TRUE";
      if (is_true == 0 && word != "0" && word != "FALSE") return std::nullopt;
      return std::string(bytes_of(is_true));
    }
    case MQTYPE_INT8:
      return parse_number<int8_t>(text);
    case MQTYPE_INT16:
      return parse_number<int16_t>(text);
    case MQTYPE_INT32:
      return parse_number<int32_t>(text);
    case MQTYPE_INT64:
      return parse_number<int64_t>(text);
    case MQTYPE_FLOAT32:
      return parse_number<float>(text);
    case MQTYPE_FLOAT64:
      return parse_number<double>(text);
    default:
      return std::string(text);
  }
}

}  // namespace tenace
