#pragma once

#include <string>
#include <vector>

#include "base/home.h"

namespace tenace {

// Runs `tenace serve` with these options in the background, and returns strmqm's exit code. Its report goes
// to the file `output`, or else where this process prints.
int start_detached(const QueueManagerPaths& paths, const std::vector<std::string>& options,
                   const std::string& output = "");

}  // namespace tenace
