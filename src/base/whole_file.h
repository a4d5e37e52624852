#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

// Files that a user names on a command line. They may be pipes. An error names the path and the cause.
namespace tenace {

// "-" is standard input. More than `max_bytes` fails with 2010.
Result<std::string> read_whole_file(const std::string& path, size_t max_bytes);
Status write_whole_file(const std::string& path, std::string_view bytes);

}  // namespace tenace
