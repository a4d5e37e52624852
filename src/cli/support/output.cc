#include "cli/support/output.h"

#include <algorithm>
#include <cstdio>

#include "base/text.h"

namespace tenace {

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_line(std::string_view text) {
  print(text);
  print("\n");
}

void print_error(std::string_view text) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", printable(text).c_str());
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  struct Column {
    size_t width = 0;
    bool numeric = true;
  };
  std::vector<Column> columns;
  for (const auto& row : rows) {
    columns.resize(std::max(columns.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      columns[i].width = std::max(columns[i].width, printable(row[i]).size());
      if (&row != &rows.front() && !row[i].empty() && !parse_integer(row[i])) columns[i].numeric = false;
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(columns[i].width - cell.size(), ' ');
      line += (columns[i].numeric ? padding + cell : cell + padding) + "  ";
    }
    print_line(unpadded(line));
  }
}

}  // namespace tenace
