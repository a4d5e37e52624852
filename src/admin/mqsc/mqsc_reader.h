#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "admin/mqsc/script_text.h"

namespace tenace::admin {

inline constexpr size_t kMaxCommandBytes = size_t{128} << 10;

// One command, with its continuation lines joined and its comments left out.
struct Statement {
  struct Piece {
    size_t offset;  // In `text`.
    int line;       // From 1.
  };

  std::string text;
  std::vector<Piece> pieces;
  // Set if the lines cannot be a command, whatever they say. It concerns the last piece.
  std::string fault;

  int first_line() const { return pieces.front().line; }
  int line_at(size_t offset) const;
  // END, EXIT or QUIT.
  bool ends_script() const;
};

// Joins the lines of a script into statements.
class StatementReader {
 public:
  // Returns the statement that the line completes, if any.
  std::optional<Statement> add_line(std::string_view line, bool too_long = false);
  // Returns a faulty statement if the script ends in the middle of one.
  std::optional<Statement> finish();

  bool in_statement() const { return !pending_.pieces.empty(); }
  static bool is_comment(std::string_view line);

 private:
  void append(std::string_view part);
  void note_fault(std::string fault);

  Statement pending_;
  int line_number_ = 0;
  bool skip_indent_ = false;
  bool in_quotes_ = false;
};

// Calls `visit` for each statement of a file's bytes, up to END.
void for_each_statement(std::string_view script, const std::function<void(const Statement&)>& visit);

}  // namespace tenace::admin
