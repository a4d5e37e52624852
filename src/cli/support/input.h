#pragma once

#include <optional>
#include <string>

#include "base/result.h"

// Message data from standard input and files. More than the longest message fails with 2031.
namespace tenace {

// Without its line end. None at the end of the input.
Result<std::optional<std::string>> read_input_line();
// A terminal does not echo it.
std::string read_secret_line();
// The first line of a file.
Result<std::string> read_password_file(const std::string& path);
// "-" is standard input.
Result<std::string> read_message_file(const std::string& path);

}  // namespace tenace
