#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"

namespace tenace::selection {

inline constexpr size_t kMaxSelectorLength = 10240;
inline constexpr int kMaxSelectorNesting = 64;

struct Bytes {
  std::string value;
  bool operator==(const Bytes&) const = default;
};
// The empty alternative is SQL's NULL, and the "unknown" of its three-valued logic.
using Datum = std::variant<std::monostate, bool, int64_t, double, std::string, Bytes>;

struct Expression {
  enum class Kind : uint8_t {
    kLiteral,
    kField,  // `text` names it.
    kNot,
    kAnd,  // Any number of operands, so that a long chain is not a deep tree.
    kOr,
    kCompare,     // `text` is the operator.
    kArithmetic,  // `text` has the operator in front of each operand after the first.
    kBetween,
    kIn,
    kLike,  // `text` is the pattern, with a backslash in front of each literal '%', '_' or backslash.
    kIsNull,
  };

  Kind kind = Kind::kLiteral;
  Datum value;
  std::string text;
  std::vector<Expression> operands;
};

// Fails with 2459, and says where.
Result<Expression> parse_selector(std::string_view text);

}  // namespace tenace::selection
