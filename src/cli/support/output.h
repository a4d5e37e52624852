#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenace {

// To standard output, as they are.
void print(std::string_view text);
void print_line(std::string_view text = "");
// One line to standard error, after all that was printed before. Control characters are escaped.
void print_error(std::string_view text);

// Aligned columns under the first row, a heading. Columns of numbers align to the right. Control characters
// are escaped.
void print_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace tenace
