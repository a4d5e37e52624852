#include "message/selector/selector.h"

#include <compare>

#include "base/text.h"
#include "message/properties.h"
#include "message/selector/fields.h"

namespace tenace {
namespace selection {
namespace {

std::optional<double> real_of(const Datum& datum) {
  if (const auto* integer = std::get_if<int64_t>(&datum)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&datum)) return *real;
  return std::nullopt;
}

Datum calculate(char symbol, const Datum& left, const Datum& right) {
  const auto* a = std::get_if<int64_t>(&left);
  const auto* b = std::get_if<int64_t>(&right);
  if (a != nullptr && b != nullptr) {
    if (symbol == '/' && *b == 0) return {};
    // Wide enough for any result, which then wraps as Java's does.
    const __int128_t x = *a;
    return static_cast<int64_t>(symbol == '+'   ? x + *b
                                : symbol == '-' ? x - *b
                                : symbol == '*' ? x * *b
                                                : x / *b);
  }
  const std::optional<double> x = real_of(left);
  const std::optional<double> y = real_of(right);
  if (!x || !y) return {};
  return symbol == '+' ? *x + *y : symbol == '-' ? *x - *y : symbol == '*' ? *x * *y : *x / *y;
}

Datum compare(std::string_view symbol, const Datum& left, const Datum& right) {
  if (left == Datum() || right == Datum()) return {};
  if (!real_of(left) || !real_of(right)) {
    return left.index() == right.index() && (symbol == "=" ? left == right : symbol == "<>" && left != right);
  }
  const bool are_integers = std::holds_alternative<int64_t>(left) && std::holds_alternative<int64_t>(right);
  const std::partial_ordering order = are_integers ? std::get<int64_t>(left) <=> std::get<int64_t>(right)
                                                   : *real_of(left) <=> *real_of(right);
  const char needed = std::is_lt(order) ? '<' : std::is_gt(order) ? '>' : std::is_eq(order) ? '=' : '?';
  return symbol.find(needed) != symbol.npos;
}

size_t character_end(std::string_view text, size_t at) {
  while (++at < text.size() && (text[at] & 0xC0) == 0x80) continue;
  return at;
}

// Only the last '%' is ever tried again, so the time is at most the product of the two lengths.
bool is_like(std::string_view text, std::string_view pattern) {
  size_t t = 0;
  size_t p = 0;
  size_t retry_text = 0;
  size_t retry_pattern = pattern.npos;
  while (t < text.size()) {
    const bool has_pattern = p < pattern.size();
    const size_t literal = has_pattern && pattern[p] == '\\' ? p + 1 : p;
    if (has_pattern && pattern[p] == '%') {
      retry_pattern = ++p;
      retry_text = t;
    } else if (has_pattern && (pattern[p] == '_' || pattern[literal] == text[t])) {
      t = pattern[p] == '_' ? character_end(text, t) : t + 1;
      p = literal + 1;
    } else if (retry_pattern != pattern.npos) {
      p = retry_pattern;
      t = retry_text = character_end(text, retry_text);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', p) == pattern.npos;
}

// AND stops at false and OR at true: that is `decisive`.
Datum combine(const Datum& left, const Datum& right, bool decisive) {
  if (left == Datum(decisive) || right == Datum(decisive)) return decisive;
  return left == Datum(!decisive) && right == left ? left : Datum();
}

Datum evaluate(const Expression& e, const MQMD& md, const Properties& properties) {
  using Kind = Expression::Kind;
  if (e.kind == Kind::kLiteral) return e.value;
  if (e.kind == Kind::kField) return field_value(e.text, md, properties);
  const auto operand = [&](size_t i) { return evaluate(e.operands[i], md, properties); };
  Datum first = operand(0);
  switch (e.kind) {
    case Kind::kNot:
      return std::holds_alternative<bool>(first) ? Datum(!std::get<bool>(first)) : Datum();
    case Kind::kCompare:
      return compare(e.text, first, operand(1));
    case Kind::kBetween:
      return combine(compare(">=", first, operand(1)), compare("<=", first, operand(2)), false);
    case Kind::kIsNull:
      return first == Datum();
    case Kind::kIn:
      for (size_t i = 1; i < e.operands.size(); ++i) {
        if (first == e.operands[i].value) return true;
      }
      return first == Datum() ? Datum() : false;
    case Kind::kLike:
      if (const auto* text = std::get_if<std::string>(&first)) return is_like(*text, e.text);
      return first == Datum() ? Datum() : false;
    default:
      for (size_t i = 1; i < e.operands.size(); ++i) {
        first = e.kind == Kind::kArithmetic ? calculate(e.text[i - 1], first, operand(i))
                                            : combine(first, operand(i), e.kind == Kind::kOr);
      }
      return first;
  }
}

}  // namespace
}  // namespace selection

Result<MessageSelector> compile_selector(std::string_view text) {
  if (trim(text).empty()) return MessageSelector();
  TENACE_ASSIGN(selection::Expression expression, selection::parse_selector(text));
  return MessageSelector([expression = std::move(expression)](const Message& message) {
    // A message whose MQRFH2 is malformed can still be selected by its descriptor.
    Result<Properties> properties = read_properties({format_of(message.md()), message.body()});
    if (!properties.ok()) properties = Properties();
    return selection::evaluate(expression, message.md(), *properties) == selection::Datum(true);
  });
}

}  // namespace tenace
