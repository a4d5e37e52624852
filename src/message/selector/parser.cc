#include <algorithm>
#include <map>

#include "base/text.h"
#include "message/selector/fields.h"
#include "message/selector/tokens.h"

namespace tenace::selection {
namespace {

using Kind = Expression::Kind;

Expression operation(Kind kind, Expression first, std::string text = "") {
  Expression expression{kind, {}, std::move(text)};
  expression.operands.push_back(std::move(first));
  return expression;
}

enum class Type : uint8_t { kAny, kCondition, kNumber, kText, kBytes };

// A field's type is known only in a message.
Type type_of(const Expression& e) {
  if (e.kind == Kind::kField) return Type::kAny;
  if (e.kind == Kind::kArithmetic) return Type::kNumber;
  if (e.kind != Kind::kLiteral || std::holds_alternative<bool>(e.value)) return Type::kCondition;
  if (std::holds_alternative<std::string>(e.value)) return Type::kText;
  return std::holds_alternative<Bytes>(e.value) ? Type::kBytes : Type::kNumber;
}

bool may_be(Type type, const Expression& e) { return type_of(e) == type || type_of(e) == Type::kAny; }

// Recursive descent. After the first error it sees only the end, so the functions need not check each other.
class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Result<Selection> run() {
    Expression expression = condition(disjunction());
    if (peek().kind != Token::Kind::kEnd) fail("an operator or the end is expected");
    TENACE_TRY(status_);
    return Selection{std::move(expression), std::move(names_)};
  }

 private:
  using Level = Expression (Parser::*)();

  const Token& peek() const { return tokens_[next_]; }

  void fail(std::string_view problem) {
    if (status_.ok()) status_ = syntax_error(peek().position, problem);
    next_ = tokens_.size() - 1;
  }

  bool accept(std::string_view symbol) {
    const bool is_next = peek().kind == Token::Kind::kSymbol && peek().text == symbol;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail("'" + std::string(symbol) + "' is expected");
  }

  Expression condition(Expression e) {
    if (!may_be(Type::kCondition, e)) fail("what comes before is not a condition");
    return e;
  }

  Expression number(Expression e) {
    if (!may_be(Type::kNumber, e)) fail("what comes before is not a number");
    return e;
  }

  Expression text(Expression e) {
    if (!may_be(Type::kText, e)) fail("what comes before is not a string");
    return e;
  }

  bool is_padded(const Expression& e) const {
    return e.kind == Kind::kField && is_padded_field(names_[e.field]);
  }

  Expression nested(Level level) {
    if (++depth_ > kMaxSelectorNesting)
      fail("it is nested more than " + std::to_string(kMaxSelectorNesting) + " deep");
    Expression inner = (this->*level)();
    --depth_;
    return inner;
  }

  Expression chain(Kind kind, std::string_view word, Level level) {
    Expression first = (this->*level)();
    if (!accept(word)) return first;
    Expression all = operation(kind, condition(std::move(first)));
    do {
      all.operands.push_back(condition((this->*level)()));
    } while (accept(word));
    return all;
  }

  Expression disjunction() { return chain(Kind::kOr, "OR", &Parser::conjunction); }
  Expression conjunction() { return chain(Kind::kAnd, "AND", &Parser::negation); }
  Expression negation() {
    return accept("NOT") ? operation(Kind::kNot, condition(nested(&Parser::negation))) : comparison();
  }

  Expression comparison() {
    Expression left = sum();
    for (const char* symbol : {"=", "<>", "<", ">", "<=", ">="}) {
      if (accept(symbol)) return compare(std::move(left), symbol);
    }
    const bool is_null_test = accept("IS");
    const bool negated = accept("NOT");
    Expression test;
    if (is_null_test) {
      expect("NULL");
      test = operation(Kind::kIsNull, std::move(left));
    } else if (accept("BETWEEN")) {
      test = between(std::move(left));
    } else if (accept("IN")) {
      test = membership(text(std::move(left)));
    } else if (accept("LIKE")) {
      test = like(text(std::move(left)));
    } else {
      if (negated) fail("BETWEEN, IN or LIKE is expected");
      return left;
    }
    test.is_negated = negated;
    return test;
  }

  Expression compare(Expression left, const std::string& symbol) {
    Expression right = sum();
    if (symbol != "=" && symbol != "<>" && !(may_be(Type::kNumber, left) && may_be(Type::kNumber, right)))
      fail("only numbers can be compared with '" + symbol + "'");
    if (!may_be(type_of(left), right) && type_of(left) != Type::kAny)
      fail("the two sides are of different types");
    for (auto [field, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
      auto* literal = std::get_if<std::string>(&other->value);
      if (literal != nullptr && is_padded(*field)) literal->resize(unpadded(*literal).size());
    }
    Expression test = operation(Kind::kCompare, std::move(left), symbol);
    test.operands.push_back(std::move(right));
    return test;
  }

  Expression between(Expression subject) {
    Expression test = operation(Kind::kBetween, number(std::move(subject)));
    test.operands.push_back(number(sum()));
    expect("AND");
    test.operands.push_back(number(sum()));
    return test;
  }

  Expression membership(Expression subject) {
    Expression test = operation(Kind::kIn, std::move(subject));
    expect("(");
    do {
      std::string& member = test.members.emplace_back(string_literal());
      if (is_padded(test.operands.front())) member.resize(unpadded(member).size());
    } while (accept(","));
    expect(")");
    std::ranges::sort(test.members);
    return test;
  }

  std::string string_literal() {
    const auto* text = std::get_if<std::string>(&peek().value);
    if (text == nullptr) {
      fail("a string in single quotes is expected");
      return "";
    }
    ++next_;
    return *text;
  }

  Expression like(Expression subject) {
    const std::string written = string_literal();
    const bool has_escape = accept("ESCAPE");
    const std::string escape = has_escape ? string_literal() : "";
    if (has_escape && (escape.empty() || character_end(escape, 0) != escape.size()))
      fail("ESCAPE takes one character");
    Expression test = operation(Kind::kLike, std::move(subject));
    test.pattern = Pattern(written, escape);
    passes_ += test.pattern.passes();
    if (passes_ > kMaxSelectorPasses) {
      fail("its LIKE patterns would read a property more than " + std::to_string(kMaxSelectorPasses) +
           " times. Use fewer, or shorten the parts that lie between two '%' and have a '_'");
    }
    return test;
  }

  Expression arithmetic(const char* one, const char* other, Level level) {
    Expression first = (this->*level)();
    const auto take_operator = [&] { return accept(one) ? *one : accept(other) ? *other : '\0'; };
    char symbol = take_operator();
    if (symbol == '\0') return first;
    Expression all = operation(Kind::kArithmetic, number(std::move(first)));
    for (; symbol != '\0'; symbol = take_operator()) {
      all.text += symbol;
      all.operands.push_back(number((this->*level)()));
    }
    return all;
  }

  Expression sum() { return arithmetic("+", "-", &Parser::product); }
  Expression product() { return arithmetic("*", "/", &Parser::factor); }

  Expression factor() {
    if (accept("+")) return number(nested(&Parser::factor));
    if (accept("-")) {
      tokens_[next_].needs_minus = false;
      Expression negative = operation(Kind::kArithmetic, {Kind::kLiteral, int64_t{0}}, "-");
      negative.operands.push_back(number(nested(&Parser::factor)));
      return negative;
    }
    if (accept("(")) {
      Expression inner = nested(&Parser::disjunction);
      expect(")");
      return inner;
    }
    if (peek().needs_minus) fail("the number is too large");
    if (peek().kind == Token::Kind::kLiteral) return {Kind::kLiteral, tokens_[next_++].value};
    if (peek().kind == Token::Kind::kName) {
      const auto [place, is_new] = places_.try_emplace(tokens_[next_++].text, names_.size());
      if (is_new) names_.push_back(place->first);
      return {.kind = Kind::kField, .field = place->second};
    }
    fail("a name, a value or '(' is expected");
    return {};
  }

  std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
  size_t passes_ = 0;
  std::vector<std::string> names_;
  std::map<std::string, size_t> places_;  // In names_.
  Status status_;
};

}  // namespace

Result<Selection> parse_selector(std::string_view text) {
  if (text.size() > kMaxSelectorLength) {
    return syntax_error(kMaxSelectorLength,
                        "it is longer than " + std::to_string(kMaxSelectorLength) + " bytes");
  }
  TENACE_ASSIGN(std::vector<Token> tokens, tokenise(text));
  return Parser(std::move(tokens)).run();
}

}  // namespace tenace::selection
