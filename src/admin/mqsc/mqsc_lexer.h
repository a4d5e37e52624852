#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenace::admin {

struct SyntaxError {
  size_t begin = 0;  // The offending part of the command's text.
  size_t end = 0;
  std::string text;
};

struct Item {
  std::string text;  // Without its quotes; in upper case if it had none.
  bool quoted = false;
};

// KEYWORD, or KEYWORD(item, item ...).
struct Term {
  std::string word;  // In upper case.
  bool bracketed = false;
  std::vector<Item> items;
  size_t begin = 0;
  size_t end = 0;
};

struct Terms {
  std::vector<Term> terms;  // As far as the text could be read.
  std::optional<SyntaxError> error;
};

Terms split_terms(std::string_view text);

// The candidate that takes the fewest edits to reach from `word`; empty if none is close.
std::string_view nearest_word(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace tenace::admin
