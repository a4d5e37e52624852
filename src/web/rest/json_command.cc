#include "web/rest/json_command.h"

#include <algorithm>

#include "admin/mqsc/mqsc_parser.h"
#include "admin/mqsc/mqsc_values.h"
#include "base/text.h"
#include "web/http/failure.h"

namespace tenace::web {
namespace {

admin::Parsed parse_text(std::string text) { return admin::parse_mqsc({std::move(text), {{0, 1}}}); }

bool is_bare_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '*';
  });
}

Result<std::string> keyword_from(const Json& json, const std::string& what) {
  if (is_bare_word(json.text())) return to_upper(json.text());
  return bad_request(what + " must be one MQSC keyword.");
}

// Null if the command has no such keyword.
const Attribute* attribute_named(const admin::CommandSpec* spec, std::string_view word) {
  if (spec == nullptr) return nullptr;
  for (const Attribute& option : spec->options) {
    if (option.type == ValueType::kFlag ? option.number_for(word).has_value() : option.name == word)
      return &option;
  }
  for (const Kind& kind : all_kinds()) {
    const Attribute* attribute = (kind.bit & spec->kinds) != 0 ? find_attribute(kind, word) : nullptr;
    if (attribute != nullptr) return attribute;
  }
  return nullptr;
}

Result<std::string> flag_term(const Attribute& flag, const std::string& word, const Json& value) {
  const std::string answer =
      value.kind() == Json::Kind::kBool ? (value.boolean() ? "YES" : "NO") : to_upper(value.text());
  if (answer == "YES") return word;
  if (answer != "NO") return bad_request(word + " must be \"yes\" or \"no\".");
  const auto opposite =
      std::ranges::find_if(flag.words, [&](const Word& other) { return other.name != word; });
  return flag.words.size() <= 2 && opposite != flag.words.end() ? std::string(opposite->name) : "";
}

Result<std::string> item_text(const Attribute* attribute, const std::string& word, const Json& value) {
  if (value.kind() == Json::Kind::kInteger) return std::to_string(value.integer());
  if (value.kind() != Json::Kind::kText)
    return bad_request(word + " must be a string, a whole number, or an array of these.");
  const bool bare = attribute != nullptr && (attribute->is_numeric() || attribute->type == ValueType::kBytes);
  if (bare && is_bare_word(value.text())) return value.text();
  return quote_mqsc(value.text().empty() ? " " : value.text());
}

Result<std::string> term_from(const admin::CommandSpec* spec, const std::string& word, const Json& value) {
  if (word == "WHERE") {
    std::string term = "WHERE(" + value.text() + ")";
    if (admin::split_terms(term).terms.size() == 1) return term;
    return bad_request("where must be a keyword, an operator and a value.");
  }
  const Attribute* attribute = attribute_named(spec, word);
  if (attribute != nullptr && attribute->type == ValueType::kFlag) return flag_term(*attribute, word, value);
  std::string items;
  for (const Json& item : value.kind() == Json::Kind::kArray ? value.items() : std::vector{value}) {
    TENACE_ASSIGN(const std::string text, item_text(attribute, word, item));
    items += (items.empty() ? "" : ",") + text;
  }
  return word + "(" + (items.empty() ? "' '" : items) + ")";
}

Json number_to_json(const Attribute& attribute, int32_t number) {
  const std::string_view word = attribute.word_for(number);
  // A figure that is not available is a blank in MQSC.
  const bool is_figure = word == " " && attribute.min <= attribute.max;
  return word.empty() || is_figure ? Json(number) : Json(word);
}

}  // namespace

Json value_to_json(const Attribute& attribute, const Value& value) {
  if (const auto* number = std::get_if<int32_t>(&value)) return number_to_json(attribute, *number);
  if (const auto* text = std::get_if<std::string>(&value))
    return attribute.type == ValueType::kBytes ? to_hex(*text) : *text;
  Json list = Json::array();
  if (const auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    for (const std::string& text : *texts) list.push(text);
  } else {
    for (const int32_t number : std::get<std::vector<int32_t>>(value))
      list.push(number_to_json(attribute, number));
  }
  return list;
}

Result<std::string> mqsc_from_json(const Json& json) {
  TENACE_ASSIGN(const std::string verb, keyword_from(json["command"], "command"));
  TENACE_ASSIGN(const std::string noun, keyword_from(json["qualifier"], "qualifier"));
  const auto is_absent_or = [&](std::string_view member, Json::Kind kind) {
    return json[member].is_null() || json[member].kind() == kind;
  };
  if (!is_absent_or("name", Json::Kind::kText) || !is_absent_or("parameters", Json::Kind::kObject) ||
      !is_absent_or("responseParameters", Json::Kind::kArray)) {
    return bad_request("name must be a string, parameters an object, and responseParameters an array.");
  }
  std::string text = verb + " " + noun;
  const admin::CommandSpec* spec = parse_text(text).command.spec;
  if (!json["name"].text().empty()) text += "(" + quote_mqsc(json["name"].text()) + ")";
  for (const auto& [name, value] : json["parameters"].members()) {
    TENACE_ASSIGN(const std::string word, keyword_from(name, "Each name in parameters"));
    TENACE_ASSIGN(const std::string term, term_from(spec, word, value));
    text += " " + term;
  }
  for (const Json& name : json["responseParameters"].items()) {
    TENACE_ASSIGN(const std::string word, keyword_from(name, "Each of responseParameters"));
    if (spec == nullptr || !spec->fields.empty())
      text += " " + word;  // Some clients send them with every command.
  }
  return text;
}

Result<admin::Command> parse_command(std::string text) {
  admin::Parsed parsed = parse_text(std::move(text));
  if (parsed.error) return Error{MQRCCF_PARM_SYNTAX_ERROR, parsed.error->text};
  return std::move(parsed.command);
}

Json record_to_json(const admin::Record& record) {
  Json json = Json::object();
  for (const admin::Parameter& field : record) {
    const Attribute& attribute = *field.attribute;
    if (attribute.name.empty()) continue;
    if (attribute.type == ValueType::kFlag) {
      const Word& affirmative = attribute.words.front();
      json.set(to_lower(affirmative.name), field.value == Value(affirmative.value) ? "YES" : "NO");
    } else {
      json.set(to_lower(attribute.name), value_to_json(attribute, field.value));
    }
  }
  return json;
}

}  // namespace tenace::web
