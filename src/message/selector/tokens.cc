#include "message/selector/tokens.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace tenace::selection {
namespace {

constexpr std::string_view kKeywords[] = {"NULL", "NOT", "AND", "OR",    "BETWEEN",
                                          "LIKE", "IN",  "IS",  "ESCAPE"};
constexpr std::string_view kSymbols[] = {"<>", "<=", ">=", "=", "<", ">", "+", "-", "*", "/", "(", ")", ","};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return (c & 0x80) != 0 || c == '_' || c == '$' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}
bool continues_name(char c) { return starts_name(c) || is_digit(c) || c == '.'; }

// Each scanner returns the length of the token at the front of `text`, or 0 if it is malformed.

size_t scan_string(std::string_view text, Token& token) {
  std::string value;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '\'' && text.substr(++i, 1) != "'") {
      token.value = std::move(value);
      return i;
    }
    value += text[i];
  }
  return 0;
}

size_t scan_bytes(std::string_view text, Token& token) {
  const size_t end = text.find('"', 3);
  const std::optional<std::string> bytes =
      end == text.npos ? std::nullopt : from_hex(text.substr(3, end - 3));
  if (!bytes || bytes->empty()) return 0;
  token.value = Bytes{*bytes};
  return end + 1;
}

size_t scan_number(std::string_view text, Token& token) {
  const char* const end = text.data() + text.size();
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  uint64_t integer = 0;
  double real = 0;
  const int base = is_hex ? 16 : text[0] == '0' ? 8 : 10;
  const auto as_integer = std::from_chars(text.data() + (is_hex ? 2 : 0), end, integer, base);
  const auto as_real = std::from_chars(text.data(), end, real);
  const bool has_real_suffix = as_real.ptr != end && std::string_view("fFdD").find(*as_real.ptr) != text.npos;
  const bool is_real =
      !is_hex &&
      (has_real_suffix || std::string_view(text.data(), as_real.ptr).find_first_of(".eE") != text.npos);
  const std::from_chars_result parsed = is_real ? as_real : as_integer;
  if (parsed.ec != std::errc() || (base == 10 && !is_real && integer > uint64_t{1} << 63)) return 0;
  if (is_real && has_real_suffix && (*as_real.ptr | 0x20) == 'f') {
    float narrow = 0;
    if (std::from_chars(text.data(), end, narrow).ec != std::errc()) return 0;
    real = narrow;
  }
  token.value = is_real ? Datum(real) : Datum(static_cast<int64_t>(integer));
  token.needs_minus = base == 10 && !is_real && integer == uint64_t{1} << 63;
  size_t length = parsed.ptr - text.data();
  if (text.find_first_of(is_real ? "fFdD" : "lL", length) == length) ++length;
  return length < text.size() && continues_name(text[length]) ? 0 : length;
}

size_t scan_word(std::string_view text, Token& token) {
  token.text = std::string(text.begin(), std::ranges::find_if_not(text, continues_name));
  const std::string upper = to_upper(token.text);
  if (upper == "TRUE" || upper == "FALSE") {
    token.value = upper == "TRUE";
  } else if (std::ranges::count(kKeywords, upper) > 0) {
    token = {Token::Kind::kSymbol, upper, {}, token.position};
  } else {
    token.kind = Token::Kind::kName;
  }
  return upper.size();
}

size_t scan_token(std::string_view text, Token& token) {
  token.kind = Token::Kind::kLiteral;
  if (text[0] == '\'') return scan_string(text, token);
  if (text.starts_with("0x\"") || text.starts_with("0X\"")) return scan_bytes(text, token);
  if (is_digit(text[0]) || text[0] == '.') return scan_number(text, token);
  if (starts_name(text[0])) return scan_word(text, token);
  token.kind = Token::Kind::kSymbol;
  for (const std::string_view symbol : kSymbols) {
    if (text.starts_with(symbol)) return (token.text = symbol).size();
  }
  return 0;
}

}  // namespace

Error syntax_error(size_t position, std::string_view problem) {
  return {MQRC_SELECTOR_SYNTAX_ERROR, "the selector is not valid at character " +
                                          std::to_string(position + 1) + ": " + std::string(problem)};
}

Result<std::vector<Token>> tokenise(std::string_view text) {
  std::vector<Token> tokens;
  for (size_t at = 0; (at = text.find_first_not_of(" \t\r\n\f", at)) != text.npos;) {
    Token& token = tokens.emplace_back();
    token.position = at;
    const size_t length = scan_token(text.substr(at), token);
    if (length == 0) return syntax_error(at, "this is not a name, a number, a closed string or an operator");
    at += length;
  }
  tokens.push_back({Token::Kind::kEnd, "", {}, text.size()});
  return tokens;
}

}  // namespace tenace::selection
