#include "admin/mqsc/mqsc_values.h"

#include <fmt/core.h>

namespace tenace::admin {
namespace {

constexpr size_t kLongestQuotedMistake = 80;

Error bad_value(const Attribute& attribute, const std::string& value) {
  std::vector<std::string_view> words;
  for (const Word& word : attribute.words) words.push_back(word.name);
  const std::string shown = attribute.secret || value.size() > kLongestQuotedMistake
                                ? fmt::format("these {} bytes", value.size())
                                : quote_mqsc(value);
  return {MQRCCF_ATTR_VALUE_ERROR,
          fmt::format("{} takes {}, not {}.{}", attribute.name, attribute.describe_values(), shown,
                      suggestion(to_upper(value), words))};
}

template <typename T>
Result<Value> parse_list(const Attribute& attribute, const Term& term) {
  std::vector<T> list;
  for (const Item& item : term.items) {
    TENACE_ASSIGN(Value value, parse_scalar(attribute, item));
    if (value == Value("")) continue;
    if (!attribute.check(std::vector<T>{std::get<T>(value)}).ok()) return bad_value(attribute, item.text);
    list.push_back(std::get<T>(std::move(value)));
  }
  TENACE_TRY(attribute.check(list));
  return Value(std::move(list));
}

std::string written(const Attribute& attribute, int32_t number, bool) {
  const std::string_view word = attribute.word_for(number);
  return word.empty() ? std::to_string(number) : std::string(word);
}

std::string written(const Attribute& attribute, const std::string& text, bool for_script) {
  if (attribute.type == ValueType::kBytes) return to_upper(to_hex(text));
  if (text.empty() && attribute.unpadded) return for_script ? "''" : "";
  if (text.empty()) return for_script ? "' '" : " ";
  return for_script ? quote_mqsc(text) : printable(text);
}

template <typename T>
std::string written(const Attribute& attribute, const std::vector<T>& items, bool for_script) {
  if (items.empty()) return written(attribute, std::string(), for_script);
  std::string text;
  for (const T& item : items) text += (text.empty() ? "" : ",") + written(attribute, item, for_script);
  return text;
}

std::string written(const Parameter& parameter, bool for_script) {
  const Attribute& attribute = *parameter.attribute;
  const std::string value =
      std::visit([&](const auto& held) { return written(attribute, held, for_script); }, parameter.value);
  return attribute.type == ValueType::kFlag ? value : std::string(attribute.name) + "(" + value + ")";
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates) {
  const std::string_view nearest = nearest_word(word, candidates);
  return nearest.empty() ? "" : fmt::format(" Did you mean {}?", nearest);
}

Result<Value> parse_scalar(const Attribute& attribute, const Item& item) {
  if (attribute.is_numeric()) {
    if (const auto named = attribute.number_for(item.quoted ? to_upper(item.text) : item.text))
      return Value(*named);
    const std::optional<int64_t> number = parse_integer(item.text);
    const bool takes_numbers = attribute.min <= attribute.max;
    if (!takes_numbers || !number || *number < 0 || *number > INT32_MAX)
      return bad_value(attribute, item.text);
    return Value(static_cast<int32_t>(*number));
  }
  if (attribute.type == ValueType::kBytes) {
    if (attribute.selector == MQBACF_DESTINATION_CORREL_ID && trim(item.text).empty())
      return Value(std::string());
    std::optional<std::string> bytes = from_hex(item.text == "0" ? "" : trim(item.text));
    if (!bytes || bytes->size() > attribute.width()) return bad_value(attribute, item.text);
    bytes->resize(attribute.width());
    return Value(std::move(*bytes));
  }
  const size_t length = item.text.find_last_not_of(' ') + 1;
  return Value(attribute.unpadded && length > 0 ? item.text : item.text.substr(0, length));
}

Result<Value> parse_value(const Attribute& attribute, const Term& term) {
  const auto refuse = [&](std::string_view why) {
    return Error{MQRCCF_PARM_SYNTAX_ERROR, fmt::format("{} {}", term.word, why)};
  };
  if (attribute.type == ValueType::kFlag) {
    if (term.bracketed) return refuse("stands alone, without brackets.");
    return Value(*attribute.number_for(term.word));
  }
  if (!term.bracketed) return refuse("needs a value in brackets: " + attribute.describe_values() + ".");
  if (term.items.empty()) {
    return refuse(attribute.is_numeric() ? "has empty brackets. It takes " + attribute.describe_values() + "."
                                         : "has empty brackets. For no value, write " + term.word + "(' ').");
  }
  if (attribute.type == ValueType::kIntegerList) return parse_list<int32_t>(attribute, term);
  if (attribute.type == ValueType::kTextList) return parse_list<std::string>(attribute, term);
  if (term.items.size() > 1)
    return refuse("takes one value. Put quotes round a value that has blanks or commas.");
  TENACE_ASSIGN(Value value, parse_scalar(attribute, term.items.front()));
  if (!attribute.check(value).ok()) return bad_value(attribute, term.items.front().text);
  return value;
}

std::string display_form(const Parameter& parameter) { return written(parameter, false); }
std::string script_form(const Parameter& parameter) { return written(parameter, true); }

}  // namespace tenace::admin
