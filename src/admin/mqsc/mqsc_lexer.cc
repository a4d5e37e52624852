#include "admin/mqsc/mqsc_lexer.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace::admin {
namespace {

// What word processors and web pages put in place of MQSC's own characters.
struct Impostor {
  std::string_view character, description, cure;
};
constexpr std::string_view kUsePlainQuote = "Use the plain single quote (').";
constexpr Impostor kImpostors[] = {
    {"‘", "a typographic quote (‘, U+2018)", kUsePlainQuote},
    {"’", "a typographic quote (’, U+2019)", kUsePlainQuote},
    {"“", "a typographic quote (“, U+201C)", kUsePlainQuote},
    {"”", "a typographic quote (”, U+201D)", kUsePlainQuote},
    {"„", "a typographic quote („, U+201E)", kUsePlainQuote},
    {"´", "an accent (´, U+00B4)", kUsePlainQuote},
    {"\"", "a double quote (\")", kUsePlainQuote},
    {"–", "a typographic dash (–, U+2013)", "Use the plain hyphen (-)."},
    {"\u00A0", "a no-break space (U+00A0)", "Use a plain blank."},
    {"\u200B", "a zero-width space (U+200B)", "Remove it."},
};

bool separates(char c) { return c == ' ' || c == ',' || c == '\t'; }
bool ends_word(char c) { return separates(c) || c == '(' || c == ')' || c == '\''; }

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Terms run() {
    while (!result_.error && skip(separates)) read_term();
    return std::move(result_);
  }

 private:
  // False at the end of the text.
  bool skip(bool (*skippable)(char)) {
    while (at_ < text_.size() && skippable(text_[at_])) ++at_;
    return at_ < text_.size();
  }

  void fail(size_t begin, std::string why) {
    if (!result_.error)
      result_.error = {begin, std::min(std::max(at_, begin + 1), text_.size()), std::move(why)};
  }

  void reject_impostors(size_t begin) {
    const std::string_view part = text_.substr(begin, at_ - begin);
    if (std::ranges::all_of(part, [](unsigned char c) { return c < 0x80 && c != '"'; })) return;
    const Impostor* first = std::ranges::min_element(
        kImpostors, {}, [&](const Impostor& each) { return part.find(each.character); });
    if (part.find(first->character) != std::string_view::npos) {
      fail(begin, fmt::format("This is {}. {}", first->description, first->cure));
    }
  }

  std::string read_word() {
    const size_t begin = at_;
    skip([](char c) { return !ends_word(c); });
    reject_impostors(begin);
    return to_upper(text_.substr(begin, at_ - begin));
  }

  std::string read_quoted() {
    const size_t begin = at_++;
    std::string value;
    while (true) {
      const size_t quote = text_.find('\'', at_);
      if (quote == std::string_view::npos) break;
      value.append(text_.substr(at_, quote - at_));
      at_ = quote + 1;
      if (at_ == text_.size() || text_[at_] != '\'') return value;
      value.push_back(text_[at_++]);
    }
    at_ = text_.size();
    reject_impostors(begin);
    fail(begin, "This string has no closing quote. A quote inside a string is written twice.");
    return value;
  }

  void read_items(Term& term) {
    while (!result_.error) {
      if (!skip(separates))
        return fail(term.begin, fmt::format("{} has no closing bracket.", term.word.substr(0, 64)));
      if (text_[at_] == ')') break;
      if (text_[at_] == '(')
        return fail(at_++, "A bracket is missing before this one, or the value needs quotes.");
      const bool quoted = text_[at_] == '\'';
      term.items.push_back({quoted ? read_quoted() : read_word(), quoted});
    }
    ++at_;
  }

  void read_term() {
    Term term;
    term.begin = at_;
    term.word = read_word();
    if (term.word.empty()) return fail(at_, fmt::format("A keyword must come before the {}.", text_[at_]));
    term.end = at_;
    if (skip([](char c) { return c == ' ' || c == '\t'; }) && text_[at_] == '(') {
      term.bracketed = true;
      ++at_;
      read_items(term);
      term.end = std::min(at_, text_.size());
    }
    result_.terms.push_back(std::move(term));
  }

  std::string_view text_;
  size_t at_ = 0;
  Terms result_;
};

// Counts insertions, deletions, changes and swaps of neighbours.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<size_t>> cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  for (size_t i = 0; i <= from.size(); ++i) {
    for (size_t j = 0; j <= to.size(); ++j) {
      cost[i][j] = i == 0 || j == 0 ? i + j
                                    : std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                                cost[i - 1][j - 1] + (from[i - 1] != to[j - 1])});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

Terms split_terms(std::string_view text) { return Lexer(text).run(); }

std::string_view nearest_word(std::string_view word, const std::vector<std::string_view>& candidates) {
  constexpr size_t kLongestKeyword = 32;
  std::string_view nearest;
  if (word.empty() || word.size() > kLongestKeyword) return nearest;
  size_t fewest = SIZE_MAX;
  for (const std::string_view candidate : candidates) {
    if (candidate.empty()) continue;
    const size_t edits = edit_distance(word, candidate);
    const bool close = 2 * edits <= std::max(word.size(), candidate.size()) || candidate.starts_with(word);
    if (close && edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace tenace::admin
