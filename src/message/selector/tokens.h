#pragma once

#include <vector>

#include "message/selector/expression.h"

namespace tenace::selection {

struct Token {
  enum class Kind : uint8_t { kEnd, kLiteral, kName, kSymbol };  // A keyword is a symbol, in upper case.

  Kind kind = Kind::kEnd;
  std::string text;
  Datum value;
  size_t position = 0;
  bool needs_minus = false;  // The number is in range only if it is negative.
};

// The last is always kEnd.
Result<std::vector<Token>> tokenise(std::string_view text);

Error syntax_error(size_t position, std::string_view problem);

}  // namespace tenace::selection
