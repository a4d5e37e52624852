#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenace {

// An MQI text field ends at its first NUL, and trailing blanks do not count.
std::string_view unpadded(std::string_view field);

template <size_t Width>
std::string_view field_text(const char (&field)[Width]) {
  return unpadded({field, Width});
}

// Cuts `text` to the field, or pads it with blanks.
template <size_t Width>
void set_field(char (&field)[Width], std::string_view text) {
  const size_t length = std::min(text.size(), Width);
  if (length > 0) std::memmove(field, text.data(), length);  // The text may be a part of the field.
  std::memset(field + length, ' ', Width - length);
}

std::string_view trim(std::string_view text);
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
// Empty parts count, so there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);
// Without their ends, which may be LF, CRLF or CR, and without a UTF-8 byte-order mark in front.
std::vector<std::string_view> split_lines(std::string_view text);
// In single quotes, as an MQSC command gives it.
std::string quote_mqsc(std::string_view text);
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view digits);
// The whole of `text` as a decimal number.
std::optional<int64_t> parse_integer(std::string_view text);

// Control characters and invalid UTF-8 become \xNN, so that users' text cannot forge a log line or drive a
// terminal.
std::string printable(std::string_view text);
bool is_utf8(std::string_view text);

// 1 to `max_length` characters from A-Z a-z 0-9 . / _ %
bool is_object_name(std::string_view name, size_t max_length = 48);

}  // namespace tenace
