#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

// Character sets by CCSID, through ICU, and iconv for what that lacks. The client library has only iconv.
namespace tenace {

inline constexpr int32_t kUtf8Ccsid = 1208;

struct Charset {
  int32_t ccsid = kUtf8Ccsid;
  int32_t encoding = MQENC_NATIVE;  // Gives UTF-16 its byte order.
};

bool is_utf16(int32_t ccsid);
bool is_ebcdic(int32_t ccsid);

// A character that the target lacks, and a byte that is none, become the target's substitute. EBCDIC's NL
// becomes LF outside EBCDIC. Fails with 2111 for an unknown source and 2115 for an unknown target.
Result<std::string> convert_text(std::string_view text, Charset from, Charset to);
// The same, but fails with 2150 for text that was cut in the middle of a character, as a segment can be.
Result<std::string> convert_whole_text(std::string_view text, Charset from, Charset to);

// A text field of an MQ header, readable and without its padding.
std::string header_text(std::string_view field, int32_t ccsid);

}  // namespace tenace
