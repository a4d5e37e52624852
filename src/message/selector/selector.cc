#include "message/selector/selector.h"

#include <algorithm>
#include <compare>
#include <forward_list>
#include <map>
#include <memory>

#include "base/text.h"
#include "message/properties.h"
#include "message/selector/fields.h"

namespace tenace {
namespace selection {
namespace {

bool is_null(const DatumView& datum) { return datum.index() == 0; }

bool is_truth(const DatumView& datum, bool truth) {
  const bool* value = std::get_if<bool>(&datum);
  return value != nullptr && *value == truth;
}

DatumView view_of(const Datum& datum) {
  return std::visit(
      []<typename T>(const T& value) -> DatumView {
        if constexpr (std::is_same_v<T, Bytes>) {
          return BytesView{value.value};
        } else {
          return value;
        }
      },
      datum);
}

std::optional<double> real_of(const DatumView& datum) {
  if (const auto* integer = std::get_if<int64_t>(&datum)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&datum)) return *real;
  return std::nullopt;
}

DatumView calculate(char symbol, const DatumView& left, const DatumView& right) {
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

DatumView compare(std::string_view symbol, const DatumView& left, const DatumView& right) {
  if (is_null(left) || is_null(right)) return {};
  if (!real_of(left) || !real_of(right)) {
    return left.index() == right.index() && (symbol == "=" ? left == right : symbol == "<>" && left != right);
  }
  const bool are_integers = std::holds_alternative<int64_t>(left) && std::holds_alternative<int64_t>(right);
  const std::partial_ordering order = are_integers ? std::get<int64_t>(left) <=> std::get<int64_t>(right)
                                                   : *real_of(left) <=> *real_of(right);
  if (order == std::partial_ordering::unordered) return symbol == "<>";
  const char needed = std::is_lt(order) ? '<' : std::is_gt(order) ? '>' : '=';
  return symbol.find(needed) != symbol.npos;
}

// AND is settled by a false operand and OR by a true one: that is `decisive`.
DatumView combine(const DatumView& left, const DatumView& right, bool decisive) {
  if (is_truth(left, decisive) || is_truth(right, decisive)) return decisive;
  return is_truth(left, !decisive) && is_truth(right, !decisive) ? left : DatumView();
}

struct Program {
  explicit Program(Selection selection)
      : condition(std::move(selection.condition)), fields(selection.names.begin(), selection.names.end()) {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!fields[i].property().empty()) fields_by_property.emplace(fields[i].property(), i);
    }
  }

  Expression condition;
  std::vector<Field> fields;
  std::multimap<std::string, size_t> fields_by_property;
};

// One selector on one message. It finds each field once, and reads the properties only if it comes to one.
class Evaluation {
 public:
  Evaluation(const Program& program, const Message& message)
      : program_(program), message_(message), values_(program.fields.size()) {}

  DatumView evaluate(const Expression& e) {
    using Kind = Expression::Kind;
    if (e.kind == Kind::kLiteral) return view_of(e.value);
    if (e.kind == Kind::kField) return field(e.field);
    const auto operand = [&](size_t i) { return evaluate(e.operands[i]); };
    DatumView first = operand(0);
    switch (e.kind) {
      case Kind::kNot:
        return std::holds_alternative<bool>(first) ? DatumView(!std::get<bool>(first)) : DatumView();
      case Kind::kCompare:
        return compare(e.text, first, operand(1));
      case Kind::kBetween:
        return combine(compare(e.is_negated ? "<" : ">=", first, operand(1)),
                       compare(e.is_negated ? ">" : "<=", first, operand(2)), e.is_negated);
      case Kind::kIsNull:
        return is_null(first) != e.is_negated;
      case Kind::kIn:
      case Kind::kLike:
        if (const auto* text = std::get_if<std::string_view>(&first)) {
          return e.is_negated != (e.kind == Kind::kLike
                                      ? e.pattern.matches(*text)
                                      : std::binary_search(e.members.begin(), e.members.end(), *text));
        }
        return is_null(first) ? DatumView() : false;  // With or without NOT, only a string passes.
      case Kind::kArithmetic:
        for (size_t i = 1; i < e.operands.size(); ++i) first = calculate(e.text[i - 1], first, operand(i));
        return first;
      default:
        const bool decisive = e.kind == Kind::kOr;
        for (size_t i = 1; i < e.operands.size() && !is_truth(first, decisive); ++i)
          first = combine(first, operand(i), decisive);
        return first;
    }
  }

 private:
  DatumView field(size_t place) {
    const Field& field = program_.fields[place];
    if (!properties_ && !field.property().empty()) find_properties();
    if (!values_[place]) {
      Datum value = field.value_in(message_);
      const bool owns_text =
          std::holds_alternative<std::string>(value) || std::holds_alternative<Bytes>(value);
      values_[place] = view_of(owns_text ? texts_.emplace_front(std::move(value)) : value);
    }
    return *values_[place];
  }

  void find_properties() {
    // A message whose MQRFH2 is malformed can still be selected by its descriptor.
    Result<Properties> read = read_properties({format_of(message_.md()), message_.body()});
    properties_ = read.ok() ? std::move(*read) : Properties();
    for (const Property& property : *properties_) {
      for (auto [user, end] = program_.fields_by_property.equal_range(property.name); user != end; ++user) {
        if (!values_[user->second]) values_[user->second] = selection::view_of(property);
      }
    }
  }

  const Program& program_;
  const Message& message_;
  std::vector<std::optional<DatumView>> values_;  // By field. They point into the next two.
  std::optional<Properties> properties_;
  std::forward_list<Datum> texts_;
};

}  // namespace
}  // namespace selection

Result<MessageSelector> compile_selector(std::string_view text) {
  if (trim(text).empty()) return MessageSelector();
  TENACE_ASSIGN(selection::Selection parsed, selection::parse_selector(text));
  return MessageSelector([program = std::make_shared<const selection::Program>(std::move(parsed))](
                             const Message& message) {
    return selection::is_truth(selection::Evaluation(*program, message).evaluate(program->condition), true);
  });
}

}  // namespace tenace
