#include <algorithm>

#include <cmqcfc.h>

#include "base/text.h"
#include "catalog/attributes.h"

namespace tenace {
namespace {

bool allows(const Attribute& attribute, int32_t number) {
  return (number >= attribute.min && number <= attribute.max) || !attribute.word_for(number).empty();
}

// Control characters are kept out so that every value can be written as one line of MQSC.
bool allows(const Attribute& attribute, const std::string& text) {
  // A subscription with a blank one is given its own.
  if (attribute.selector == MQBACF_DESTINATION_CORREL_ID && text.empty()) return true;
  if (attribute.type == ValueType::kBytes) return text.size() == attribute.width();
  if (attribute.names_object) return text.empty() || is_object_name(text, attribute.width());
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; };
  return text.size() <= attribute.width() && is_utf8(text) && std::ranges::none_of(text, is_control);
}

template <typename T>
bool allows(const Attribute& attribute, const std::vector<T>& items) {
  return items.size() <= static_cast<size_t>(attribute.max_items) &&
         std::ranges::all_of(items, [&](const T& item) { return allows(attribute, item); });
}

size_t alternative_for(const Attribute& attribute) {
  return (attribute.is_list() ? 2 : 0) + (attribute.is_numeric() ? 0 : 1);
}

std::string describe_one(const Attribute& attribute) {
  const std::string most = std::to_string(attribute.max);
  if (attribute.type == ValueType::kBytes) return most + " bytes in hexadecimal";
  if (attribute.names_object) return "a name of up to " + most + " characters from A-Z a-z 0-9 . / _ %";
  if (!attribute.is_numeric()) return "text of up to " + most + " bytes";
  std::vector<std::string> choices;
  if (attribute.min <= attribute.max) choices.push_back(std::to_string(attribute.min) + " to " + most);
  for (const Word& word : attribute.words) choices.emplace_back(word.name);
  std::string description;
  for (size_t i = 0; i < choices.size(); ++i) {
    if (i > 0) description += i + 1 == choices.size() ? " or " : ", ";
    description += choices[i];
  }
  return description;
}

}  // namespace

Value Attribute::default_value() const {
  switch (type) {
    case ValueType::kText:
      return std::string(default_text);
    case ValueType::kBytes:
      return std::string(width(), '\0');
    case ValueType::kIntegerList:
      return std::vector<int32_t>{default_number};
    case ValueType::kTextList:
      return std::vector<std::string>{};
    default:
      return default_number;
  }
}

std::string_view Attribute::word_for(int32_t number) const {
  const auto found = std::ranges::find(words, number, &Word::value);
  return found == words.end() ? "" : found->name;
}

std::optional<int32_t> Attribute::number_for(std::string_view word) const {
  const auto found = std::ranges::find(words, word, &Word::name);
  return found == words.end() ? std::nullopt : std::optional(found->value);
}

Status Attribute::check(const Value& value) const {
  if (value.index() == alternative_for(*this) &&
      std::visit([this](const auto& held) { return allows(*this, held); }, value)) {
    return {};
  }
  return Error{MQRCCF_ATTR_VALUE_ERROR, std::string(name) + " takes " + describe_values() + "."};
}

std::string Attribute::describe_values() const {
  if (!is_list()) return describe_one(*this);
  return "a list of up to " + std::to_string(max_items) + ", each " + describe_one(*this);
}

}  // namespace tenace
