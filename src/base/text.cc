#include "base/text.h"

#include <unicode/utf8.h>  // Only macros: nothing of ICU is linked.

#include <algorithm>
#include <charconv>

namespace tenace {
namespace {

// The length of the UTF-8 sequence that starts `text`, or 0 if it is not a valid one.
size_t utf8_length(std::string_view text) {
  size_t length = 0;
  UChar32 point = 0;
  U8_NEXT(text.data(), length, text.size(), point);
  return point < 0 ? 0 : length;
}

bool is_control(std::string_view character) {
  // U+2028 to U+202E and U+2066 to U+2069 break a line, or turn its text around.
  const std::string_view three = character.substr(0, 3);
  if ((three >= "\xE2\x80\xA8" && three < "\xE2\x80\xAF") ||
      (three > "\xE2\x81\xA5" && three < "\xE2\x81\xAA"))
    return true;
  const auto lead = static_cast<uint8_t>(character[0]);
  return lead < 0x20 || lead == 0x7F || (lead == 0xC2 && static_cast<uint8_t>(character[1]) < 0xA0);
}

}  // namespace

std::string_view unpadded(std::string_view field) {
  if (field.empty() || field.front() == '\0') return field.substr(0, 0);
  field = field.substr(0, field.find('\0'));
  constexpr std::string_view kBlanks = "        ";
  while (field.ends_with(kBlanks)) field.remove_suffix(kBlanks.size());
  return field.substr(0, field.find_last_not_of(' ') + 1);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return upper;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    // Files that were joined together have a mark in the middle too.
    lines.push_back(text.substr(0, end).substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

std::string quote_mqsc(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string hex;
  for (const char byte : bytes) hex.append({kDigits[(byte >> 4) & 15], kDigits[byte & 15]});
  return hex;
}

std::optional<std::string> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    uint8_t byte = 0;
    const char* pair = digits.data() + i;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    bytes.push_back(static_cast<char>(byte));
  }
  return bytes;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    const bool is_safe = length > 0 && !is_control(text);
    shown += is_safe ? std::string(text.substr(0, length)) : "\\x" + to_hex(text.substr(0, 1));
    text.remove_prefix(is_safe ? length : 1);
  }
  return shown;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

bool is_object_name(std::string_view name, size_t max_length) {
  constexpr std::string_view kAllowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789./_%";
  return !name.empty() && name.size() <= max_length && name.find_first_not_of(kAllowed) == name.npos;
}

}  // namespace tenace
