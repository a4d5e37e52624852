#include "server/runtime/plain_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/file_system.h"

namespace tenace {
namespace {

struct StdioCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using StdioFile = std::unique_ptr<std::FILE, StdioCloser>;

}  // namespace

Error path_error(std::string_view action, const std::string& path) {
  const int code = errno;
  Reason reason = MQRC_RESOURCE_PROBLEM;
  if (code == EACCES || code == EPERM) reason = MQRC_NOT_AUTHORIZED;
  if (code == ENOSPC || code == EDQUOT) reason = MQRC_STORAGE_NOT_AVAILABLE;
  return {reason, "Cannot " + std::string(action) + " " + path + ": " + std::strerror(code)};
}

Result<std::string> read_plain_file(const std::string& path, size_t max_bytes) {
  const StdioFile file(std::fopen(path.c_str(), "re"));
  if (!file) return path_error("read", path);
  std::string text;
  char chunk[16384];
  while (const size_t length = std::fread(chunk, 1, sizeof chunk, file.get())) {
    text.append(chunk, length);
    if (text.size() > max_bytes) {
      return Error{MQRC_RESOURCE_PROBLEM, path + " is longer than " + std::to_string(max_bytes) + " bytes"};
    }
  }
  if (std::ferror(file.get()) != 0) return path_error("read", path);
  return text;
}

Status replace_plain_file(const std::string& path, std::string_view text, Sync sync, unsigned mode) {
  const std::string draft = path + ".new";
  const StdioFile file(std::fopen(draft.c_str(), "we"));
  if (!file) return path_error("create", draft);
  const int descriptor = fileno(file.get());
  if (fchmod(descriptor, mode) != 0 || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0 || (sync == Sync::kYes && fsync(descriptor) != 0) ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const Error error = path_error("write", path);
    unlink(draft.c_str());
    return error;
  }
  return sync == Sync::kYes ? posix_file_system().sync_directory(parent_directory(path)) : Status();
}

Status make_folders(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return {};
  if (errno == ENOENT) TENACE_TRY(make_folders(parent_directory(path)));
  if (mkdir(path.c_str(), 0755) != 0 && errno != EEXIST) return path_error("create", path);
  return posix_file_system().sync_directory(parent_directory(path));
}

Status remove_tree(const std::string& path) {
  if (unlink(path.c_str()) == 0 || errno == ENOENT) return {};
  if (errno != EISDIR) return path_error("remove", path);
  TENACE_ASSIGN(const auto names, posix_file_system().list(path));
  for (const std::string& name : names) TENACE_TRY(remove_tree(path + "/" + name));
  return rmdir(path.c_str()) == 0 ? Status() : path_error("remove", path);
}

std::vector<std::string> files_at(const std::string& path, std::string_view ending) {
  const auto names = posix_file_system().list(path);
  if (!names.ok()) return {path};
  std::vector<std::string> files;
  for (const std::string& name : *names) {
    if (name.ends_with(ending)) files.push_back(path + "/" + name);
  }
  return files;
}

}  // namespace tenace
