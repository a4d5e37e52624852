#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"
#include "message/selector/pattern.h"

namespace tenace::selection {

inline constexpr size_t kMaxSelectorLength = 10240;
inline constexpr int kMaxSelectorNesting = 64;
inline constexpr size_t kMaxSelectorPasses = 256;  // Over a property's text, by all its LIKE patterns.

template <typename Text>
struct BasicBytes {
  Text value;
  bool operator==(const BasicBytes&) const = default;
};
// The empty alternative is SQL's NULL, and the "unknown" of its three-valued logic.
template <typename Text>
using BasicDatum = std::variant<std::monostate, bool, int64_t, double, Text, BasicBytes<Text>>;

using Bytes = BasicBytes<std::string>;
using Datum = BasicDatum<std::string>;
using BytesView = BasicBytes<std::string_view>;
using DatumView = BasicDatum<std::string_view>;

struct Expression {
  enum class Kind : uint8_t {
    kLiteral,
    kField,
    kNot,
    kAnd,  // Any number of operands, so that a long chain is not a deep tree.
    kOr,
    kCompare,     // `text` is the operator.
    kArithmetic,  // `text` has the operator in front of each operand after the first.
    kBetween,
    kIn,
    kLike,
    kIsNull,
  };

  Kind kind = Kind::kLiteral;
  Datum value;
  std::string text;
  std::vector<Expression> operands;
  size_t field = 0;                  // Of kField: its place in Selection::names.
  bool is_negated = false;           // Of the last four kinds.
  std::vector<std::string> members;  // Of kIn, sorted.
  Pattern pattern;                   // Of kLike.
};

struct Selection {
  Expression condition;
  std::vector<std::string> names;  // As written, each once.
};

// Fails with 2459, and says where.
Result<Selection> parse_selector(std::string_view text);

}  // namespace tenace::selection
