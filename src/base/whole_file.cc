#include "base/whole_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fmt/core.h>

namespace tenace {
namespace {

using StdioFile = std::unique_ptr<FILE, int (*)(FILE*)>;

Error whole_file_error(std::string_view verb, const std::string& name) {
  return {MQRC_RESOURCE_PROBLEM, fmt::format("cannot {} {}: {}", verb, name, std::strerror(errno))};
}

}  // namespace

Result<std::string> read_whole_file(const std::string& path, size_t max_bytes) {
  const bool is_standard = path == "-";
  const std::string name = is_standard ? "standard input" : path;
  const StdioFile opened(is_standard ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  FILE* file = is_standard ? stdin : opened.get();
  if (file == nullptr) return whole_file_error("read", name);
  std::string bytes;
  if (struct stat facts{}; fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode)) {
    bytes.reserve(std::min<size_t>(facts.st_size, max_bytes));
  }
  char block[65536];
  while (std::feof(file) == 0) {
    bytes.append(block, std::fread(block, 1, sizeof block, file));
    if (std::ferror(file) != 0) return whole_file_error("read", name);
    if (bytes.size() > max_bytes) {
      return Error{MQRC_DATA_LENGTH_ERROR,
                   fmt::format("cannot read {}: it has more than {} bytes", name, max_bytes)};
    }
  }
  return bytes;
}

Status write_whole_file(const std::string& path, std::string_view bytes) {
  const StdioFile file(std::fopen(path.c_str(), "wbe"), std::fclose);
  const bool written = file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                       std::fflush(file.get()) == 0;
  return written ? Status() : whole_file_error("write", path);
}

}  // namespace tenace
