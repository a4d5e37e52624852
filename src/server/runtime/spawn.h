#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/result.h"

namespace tenace {

// Where a program finds the descriptor that it was handed.
inline constexpr int kHandedDescriptor = 3;

struct Program {
  std::string path;
  std::vector<std::string> words;  // Its name first.
  std::string output, errors;      // Files to append to; empty for this process's own.
  int handed_descriptor = -1;
};

// In a session of its own, with none of the caller's signal settings, and no other descriptor.
Result<pid_t> spawn_detached(Program program);

std::string own_program_path();
std::string installation_folder();

}  // namespace tenace
