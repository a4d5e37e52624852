#include "engine/pubsub/topic_match.h"

#include <algorithm>
#include <vector>

#include <cmqc.h>

namespace tenace::core {
namespace {

// Both schemas match a sequence of units: levels, or characters.
struct Unit {
  std::string_view text;
  bool is_any = false;
  bool is_one = false;
};

std::vector<Unit> units_of(std::string_view text, int schema, bool is_pattern) {
  std::vector<Unit> units;
  if (schema != MQWS_CHAR) {
    for (size_t at = 0; at <= text.size(); at += units.back().text.size() + 1) {
      const std::string_view level = text.substr(at, text.find('/', at) - at);
      units.push_back({level, is_pattern && level == "#", is_pattern && level == "+"});
    }
    return units;
  }
  for (size_t at = 0; at < text.size(); at += units.back().text.size()) {
    const bool is_escape = is_pattern && text[at] == '%' && text.find_first_of("*?%", at + 1) == at + 1;
    at += is_escape ? 1 : 0;
    size_t length = 1;
    while (at + length < text.size() && (text[at + length] & 0xC0) == 0x80) ++length;
    const bool is_special = is_pattern && !is_escape;
    units.push_back({text.substr(at, length), is_special && text[at] == '*', is_special && text[at] == '?'});
  }
  return units;
}

size_t first_wildcard(std::string_view pattern, int schema) {
  for (const Unit& unit : units_of(pattern, schema, true)) {
    if (unit.is_any || unit.is_one) return unit.text.data() - pattern.data();
  }
  return pattern.npos;
}

}  // namespace

bool has_wildcard(std::string_view pattern, int schema) {
  return first_wildcard(pattern, schema) != pattern.npos ||
         (schema == MQWS_CHAR && pattern.find('%') != pattern.npos);
}

std::string_view fixed_part(std::string_view pattern, int schema) {
  const size_t wildcard = first_wildcard(pattern, schema);
  if (wildcard == pattern.npos) return pattern;
  const size_t slash = pattern.rfind('/', wildcard);
  return pattern.substr(0, slash == pattern.npos ? 0 : slash);
}

bool topic_matches(std::string_view pattern, int schema, std::string_view topic) {
  const std::vector<Unit> wanted = units_of(pattern, schema, true);
  const std::vector<Unit> given = units_of(topic, schema, false);
  auto want = wanted.begin();
  auto retry_want = wanted.end();
  auto retry_give = given.end();
  for (auto give = given.begin(); give != given.end();) {
    if (want != wanted.end() && want->is_any) {
      retry_want = want++;
      retry_give = give;
    } else if (want != wanted.end() && (want->is_one || want->text == give->text)) {
      ++want;
      ++give;
    } else if (retry_want != wanted.end()) {
      want = retry_want + 1;
      give = ++retry_give;
    } else {
      return false;
    }
  }
  return std::all_of(want, wanted.end(), [](const Unit& unit) { return unit.is_any; });
}

}  // namespace tenace::core
