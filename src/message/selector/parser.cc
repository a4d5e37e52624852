#include "message/property.h"
#include "message/selector/tokens.h"

namespace tenace::selection {
namespace {

using Kind = Expression::Kind;

Expression operation(Kind kind, Expression first, std::string text = "") {
  Expression expression{kind, {}, std::move(text)};
  expression.operands.push_back(std::move(first));
  return expression;
}

// A field can be anything, so it passes both.
bool may_be_condition(const Expression& e) {
  return e.kind == Kind::kLiteral ? std::holds_alternative<bool>(e.value) : e.kind != Kind::kArithmetic;
}
bool may_be_number(const Expression& e) {
  return e.kind == Kind::kField || e.kind == Kind::kArithmetic || std::holds_alternative<int64_t>(e.value) ||
         std::holds_alternative<double>(e.value);
}

// Recursive descent. After the first error it sees only the end, so the functions need not check each other.
class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Result<Expression> run() {
    Expression expression = condition(disjunction());
    if (peek().kind != Token::Kind::kEnd) fail("an operator or the end is expected");
    TENACE_TRY(status_);
    return expression;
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
    if (!may_be_condition(e)) fail("what comes before is not a condition");
    return e;
  }

  Expression number(Expression e) {
    if (!may_be_number(e)) fail("what comes before is not a number");
    return e;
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
      if (!accept(symbol)) continue;
      Expression compare = operation(Kind::kCompare, std::move(left), symbol);
      compare.operands.push_back(sum());
      return compare;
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
      test = membership(std::move(left));
    } else if (accept("LIKE")) {
      test = operation(Kind::kLike, std::move(left), like_pattern());
    } else {
      if (negated) fail("BETWEEN, IN or LIKE is expected");
      return left;
    }
    return negated ? operation(Kind::kNot, std::move(test)) : std::move(test);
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
      test.operands.push_back({Kind::kLiteral, string_literal()});
    } while (accept(","));
    expect(")");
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

  std::string like_pattern() {
    const std::string written = string_literal();
    const bool has_escape = accept("ESCAPE");
    const std::string escape = has_escape ? string_literal() : "";
    if (has_escape && escape.size() != 1) fail("ESCAPE takes one ASCII character");
    std::string pattern;
    for (size_t i = 0; i < written.size(); ++i) {
      const bool is_escaped = escape.size() == 1 && written[i] == escape[0] && i + 1 < written.size();
      i += is_escaped ? 1 : 0;
      if (is_escaped || written[i] == '\\') pattern += '\\';
      pattern += written[i];
    }
    return pattern;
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
      Expression negative = operation(Kind::kArithmetic, {Kind::kLiteral, int64_t{0}}, "-");
      negative.operands.push_back(number(nested(&Parser::factor)));
      return negative;
    }
    if (accept("(")) {
      Expression inner = nested(&Parser::disjunction);
      expect(")");
      return inner;
    }
    if (peek().kind == Token::Kind::kLiteral) return {Kind::kLiteral, tokens_[next_++].value};
    if (peek().kind == Token::Kind::kName)
      return {Kind::kField, {}, canonical_property_name(tokens_[next_++].text)};
    fail("a name, a value or '(' is expected");
    return {};
  }

  std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
  Status status_;
};

}  // namespace

Result<Expression> parse_selector(std::string_view text) {
  if (text.size() > kMaxSelectorLength) {
    return syntax_error(kMaxSelectorLength,
                        "it is longer than " + std::to_string(kMaxSelectorLength) + " bytes");
  }
  TENACE_ASSIGN(std::vector<Token> tokens, tokenise(text));
  return Parser(std::move(tokens)).run();
}

}  // namespace tenace::selection
