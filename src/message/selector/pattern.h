#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenace::selection {

// A pattern of LIKE, for UTF-8 text: '%' is any run of characters, and '_' any one.
class Pattern {
 public:
  Pattern() = default;
  // `escape` is one character, or empty for none.
  Pattern(std::string_view written, std::string_view escape);

  bool matches(std::string_view text) const;
  // How many times matches() may read each byte of a text, leaving aside the pattern's own length at either
  // end.
  size_t passes() const;

 private:
  // What lies between two '%': the literals that its '_' separate.
  using Part = std::vector<std::string>;

  std::vector<Part> parts_;
};

// Where the character that starts at `at` ends.
size_t character_end(std::string_view text, size_t at);

}  // namespace tenace::selection
