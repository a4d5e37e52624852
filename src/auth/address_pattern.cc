#include "auth/address_pattern.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <cmqcfc.h>

#include "base/text.h"

namespace tenace {
namespace {

using Range = AddressPattern::Range;

struct AddressFamily {
  char separator;
  size_t parts;
  int base;
  int32_t highest;
};
constexpr AddressFamily kVersion4{'.', 4, 10, 0xFF};
constexpr AddressFamily kVersion6{':', 8, 16, 0xFFFF};

std::optional<int32_t> parse_address_number(std::string_view text, const AddressFamily& family) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, family.base);
  if (error != std::errc() || end != text.end() || std::cmp_greater(number, family.highest))
    return std::nullopt;
  return number;
}

std::optional<Range> parse_address_part(std::string_view text, const AddressFamily& family) {
  if (text == "*") return Range{0, family.highest};
  if (text == "::") return Range{0, 0};
  const size_t dash = text.find('-');
  const auto low = parse_address_number(text.substr(0, dash), family);
  const auto high =
      dash == std::string_view::npos ? low : parse_address_number(text.substr(dash + 1), family);
  if (!low || !high || *low > *high) return std::nullopt;
  return Range{*low, *high};
}

// "::" is a part of its own.
std::vector<std::string_view> address_words(std::string_view text, const AddressFamily& family) {
  const size_t gap = text.find("::");
  if (gap == std::string_view::npos) return split(text, family.separator);
  std::vector<std::string_view> words;
  if (gap > 0) words = split(text.substr(0, gap), ':');
  words.emplace_back("::");
  if (gap + 2 < text.size()) std::ranges::copy(split(text.substr(gap + 2), ':'), std::back_inserter(words));
  return words;
}

// Missing parts are made up by "::", or else by the only '*', or else by a final one.
std::optional<std::vector<Range>> parse_numeric_address(std::string_view text) {
  const AddressFamily& family = text.find(':') != std::string_view::npos ? kVersion6 : kVersion4;
  std::vector<std::string_view> words = address_words(text, family);
  if (words.size() > family.parts) return std::nullopt;
  auto elastic = std::ranges::find(words, "::");
  if (elastic != words.end() && words.back() == "*") return std::nullopt;  // Either could be the long one.
  if (elastic == words.end() && std::ranges::count(words, "*") == 1) elastic = std::ranges::find(words, "*");
  if (elastic == words.end() && words.back() == "*") --elastic;
  if (elastic == words.end() && words.size() < family.parts) return std::nullopt;
  if (elastic != words.end()) words.insert(elastic, family.parts - words.size(), std::string_view(*elastic));

  std::vector<Range> parts;
  for (const std::string_view word : words) {
    const std::optional<Range> part = parse_address_part(word, family);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  return parts;
}

bool is_host_name(std::string_view text) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '*' || c == '_';
  };
  return std::ranges::all_of(text, allowed) &&
         std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
}

}  // namespace

Result<AddressPattern> AddressPattern::parse(std::string_view text) {
  AddressPattern pattern;
  if (text.empty() || text == "*") return pattern;
  if (is_host_name(text)) {
    pattern.form_ = to_upper(text) == "LOCALHOST" ? Form::kLocalHost : Form::kHostName;
    return pattern;
  }
  constexpr std::string_view kMappedVersion4 = "::FFFF:";
  if (to_upper(text).starts_with(kMappedVersion4) && text.find('.') != std::string_view::npos) {
    text.remove_prefix(kMappedVersion4.size());
  }
  std::optional<std::vector<Range>> parts = parse_numeric_address(text);
  if (!parts) {
    return Error{MQRCCF_IPADDR_ERROR, "'" + std::string(text) +
                                          "' is not an address pattern. Write it as in "
                                          "192.0.2.7, 192.0.2.*, 192.0.2.1-24 or 2001:db8:*."};
  }
  pattern.form_ = Form::kNumeric;
  pattern.parts_ = std::move(*parts);
  return pattern;
}

bool AddressPattern::matches(std::string_view address) const {
  if (form_ == Form::kLocalHost) return address.starts_with("127.") || address == "::1";
  if (form_ != Form::kNumeric) return form_ == Form::kAny;
  const Result<AddressPattern> given = parse(address.substr(0, address.find('%')));  // Without an IPv6 zone.
  return given.ok() && std::ranges::equal(parts_, given->parts_, [](const Range& range, const Range& part) {
           return range.low <= part.low && part.high <= range.high;
         });
}

std::vector<int32_t> AddressPattern::specificity() const {
  std::vector<int32_t> ranks = {static_cast<int32_t>(form_)};
  for (const Range& part : parts_) ranks.push_back(part.low - part.high);
  return ranks;
}

}  // namespace tenace
