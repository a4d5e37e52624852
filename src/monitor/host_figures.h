#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "base/home.h"

namespace tenace::monitor {

struct FileSystemUse {
  uint64_t bytes = 0;
  uint64_t used_bytes = 0;
  uint64_t free_bytes = 0;  // For a user other than root.
};

// False if the system does not tell.
bool read_use(const std::string& path, FileSystemUse& use);

struct HostFigures {
  // Processor time since the machine or the process started, over all cores. `all_us` includes idle time.
  uint64_t all_us = 0;
  uint64_t user_us = 0;
  uint64_t system_us = 0;
  uint64_t own_user_us = 0;
  uint64_t own_system_us = 0;
  std::array<int64_t, 3> load_hundredths{};
  uint64_t memory_bytes = 0;
  uint64_t free_memory_bytes = 0;
  uint64_t own_memory_bytes = 0;
  FileSystemUse store;
  FileSystemUse errors;
};

// It can wait for a file system, so it is not for the engine's thread. None if the system does not tell.
std::optional<HostFigures> read_host_figures(const QueueManagerPaths& paths);

}  // namespace tenace::monitor
