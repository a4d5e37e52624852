#include "base/peer_name.h"

#include <algorithm>

#include "base/text.h"

namespace tenace {
namespace {

constexpr std::string_view kNameTypes[] = {"SERIALNUMBER",
                                           "MAIL",
                                           "UID",
                                           "CN",
                                           "T",
                                           "OU",
                                           "DC",
                                           "O",
                                           "STREET",
                                           "L",
                                           "ST",
                                           "PC",
                                           "C",
                                           "DNQ",
                                           "UNSTRUCTUREDNAME",
                                           "UNSTRUCTUREDADDRESS"};
constexpr std::pair<std::string_view, std::string_view> kNameTypeSynonyms[] = {
    {"E", "MAIL"}, {"EMAIL", "MAIL"}, {"EMAILADDRESS", "MAIL"}, {"USERID", "UID"},
    {"S", "ST"},   {"SP", "ST"},      {"POSTALCODE", "PC"}};

struct PartPattern {
  std::string type;
  std::string value;  // In upper case.
  bool any_start = false;
  bool any_end = false;

  bool matches(const std::string& text) const {
    if (any_start) return any_end ? text.find(value) != std::string::npos : text.ends_with(value);
    return any_end ? text.starts_with(value) : text == value;
  }
};

Error bad_peer_pattern(const std::string& problem) {
  return {MQRC_SSL_PEER_NAME_ERROR, "the SSLPEER pattern " + problem};
}

// Takes a value and the separator after it from the front of `rest`.
Status read_part_value(std::string_view& rest, PartPattern& part) {
  const auto skip_blanks = [&] { rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size())); };
  const auto take = [&](char wanted) {
    if (!rest.starts_with(wanted)) return false;
    rest.remove_prefix(1);
    return true;
  };
  skip_blanks();
  bool quoted = take('"');
  part.any_start = take('*');
  size_t blanks = 0;  // Those at the end do not count.
  while (!rest.empty() && (quoted || (rest[0] != ',' && rest[0] != ';'))) {
    if (quoted && take('"')) {
      quoted = false;
    } else if (!quoted && take(' ')) {
      ++blanks;
    } else if (part.any_end) {
      return bad_peer_pattern("has a * in the middle of a value");
    } else {
      part.value.append(std::exchange(blanks, 0), ' ');
      part.any_end = take('*');
      if (part.any_end) continue;
      if (take('\\') && rest.empty()) return bad_peer_pattern("ends with a backslash");
      part.value += rest[0];
      rest.remove_prefix(1);
    }
  }
  if (quoted) return bad_peer_pattern("has a quote that is not closed");
  rest.remove_prefix(rest.empty() ? 0 : 1);
  part.value = to_upper(part.value);
  return {};
}

Result<std::vector<PartPattern>> parse_peer_pattern(std::string_view rest) {
  std::vector<PartPattern> parts;
  while (!trim(rest).empty()) {
    const size_t equals = rest.find('=');
    if (equals == std::string_view::npos) return bad_peer_pattern("has a part that is not TYPE=value");
    PartPattern& part = parts.emplace_back(PartPattern{to_upper(trim(rest.substr(0, equals)))});
    for (const auto& [synonym, type] : kNameTypeSynonyms) {
      if (part.type == synonym) part.type = type;
    }
    if (std::ranges::count(kNameTypes, part.type) == 0) {
      return bad_peer_pattern("has the unknown attribute type '" + part.type + "'");
    }
    rest.remove_prefix(equals + 1);
    TENACE_TRY(read_part_value(rest, part));
  }
  if (parts.empty()) return bad_peer_pattern("is empty");
  return parts;
}

}  // namespace

std::string format_peer_name(const std::vector<NamePart>& parts) {
  std::string name;
  for (const std::string_view type : kNameTypes) {
    for (const NamePart& part : parts) {
      if (part.type != type) continue;
      name.append(name.empty() ? "" : ",").append(type).append("=");
      for (size_t i = 0; i < part.value.size(); ++i) {
        const char c = part.value[i];
        const bool outer_blank = c == ' ' && (i == 0 || i + 1 == part.value.size());
        if (outer_blank || std::string_view(",;\"\\*").find(c) != std::string_view::npos) name += '\\';
        name += c;
      }
    }
  }
  return name;
}

Status check_peer_pattern(std::string_view pattern) { return parse_peer_pattern(pattern).status(); }

bool peer_name_matches(std::string_view pattern, std::string_view name) {
  const auto wanted = parse_peer_pattern(pattern);
  auto unused = parse_peer_pattern(name);
  if (!wanted.ok() || !unused.ok()) return false;
  for (const PartPattern& part : *wanted) {
    const auto found = std::ranges::find(*unused, part.type, &PartPattern::type);
    if (found == unused->end() || !part.matches(found->value)) return false;
    unused->erase(found);
  }
  return true;
}

std::vector<size_t> peer_pattern_specificity(std::string_view pattern) {
  std::vector<size_t> ranks;
  const auto parts = parse_peer_pattern(pattern);
  if (!parts.ok()) return ranks;
  for (const std::string_view type : kNameTypes) {
    for (const PartPattern& part : *parts) {
      if (part.type == type)
        ranks.push_back(part.any_start || part.any_end ? 1 + part.value.size() : SIZE_MAX);
    }
    ranks.push_back(0);
  }
  return ranks;
}

}  // namespace tenace
