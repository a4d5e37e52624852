#include "transfer/unload/files.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

namespace tenace {
namespace {

Result<std::string> fill_in_name(std::string_view pattern, uint64_t number, uint64_t index) {
  std::string name;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%') {
      name += pattern[at];
      continue;
    }
    const std::string_view insert = pattern.substr(++at, 1);
    if (insert != "n" && insert != "i" && insert != "%") {
      return Error{MQRC_OPTIONS_ERROR,
                   fmt::format("{}: a file's name can have %n for its number, %i for the message's position, "
                               "and %% for %",
                               pattern)};
    }
    name += insert == "%" ? "%" : std::to_string(insert == "n" ? number : index);
  }
  return name;
}

bool is_series(std::string_view pattern) {
  const Result<std::string> first = fill_in_name(pattern, 1, 1);
  return first.ok() && *first != *fill_in_name(pattern, 2, 2);
}

// Whether the pattern, with digits for each insert, gives this path.
bool fits_series(std::string_view pattern, std::string_view path) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  if (pattern[0] != '%' || pattern[1] == '%')
    return pattern[0] == path[0] && fits_series(pattern.substr(pattern[0] == '%' ? 2 : 1), path.substr(1));
  for (size_t digits = 1; digits <= path.size() && path[digits - 1] >= '0' && path[digits - 1] <= '9';
       ++digits) {
    if (fits_series(pattern.substr(2), path.substr(digits))) return true;
  }
  return false;
}

// Those that exist, in the order of their numbers.
std::vector<std::string> files_of_series(std::string_view pattern) {
  std::string wildcards;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool is_insert = pattern[at] == '%' && pattern[++at] != '%';
    if (!is_insert && std::strchr("*?[\\", pattern[at]) != nullptr) wildcards += '\\';
    wildcards += is_insert ? '*' : pattern[at];
  }
  glob_t found{};
  glob(wildcards.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::erase_if(paths, [&](const std::string& path) { return !fits_series(pattern, path); });
  std::ranges::sort(paths, {},
                    [](const std::string& path) { return std::pair(path.size(), std::string_view(path)); });
  return paths;
}

bool is_incomplete_file(const std::string& path) {
  constexpr std::streamsize kEndBytes = 64;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  std::ifstream file(path, std::ios::binary);
  std::string head(kEndBytes, '\0'), tail = head;
  file.read(head.data(), kEndBytes).seekg(-kEndBytes, std::ios::end).read(tail.data(), kEndBytes);
  return file && is_incomplete_unload(head, tail);
}

int leave_open(FILE* /*file*/) { return 0; }

// A pipe or a terminal has nothing to sync.
bool sync_descriptor(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL; }

bool sync_folder_of(const std::string& path) {
  const std::string folder = std::filesystem::path(path).replace_filename(".");
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && sync_descriptor(descriptor);
  if (descriptor >= 0) close(descriptor);
  return synced;
}

}  // namespace

Result<std::optional<Parcel>> UnloadInput::next() {
  while (true) {
    if (reader_) {
      Result<std::optional<Parcel>> parcel = reader_->next();
      if (!parcel.ok() || *parcel || files_ == paths_.size()) return parcel;
    } else {
      TENACE_ASSIGN(const std::string first, fill_in_name(pattern_, 1, 1));
      if (is_series(pattern_)) paths_ = files_of_series(pattern_);
      if (paths_.empty()) paths_ = {first};
    }
    const std::string& path = paths_[files_];
    OwnedFile file = path == "stdin" ? OwnedFile(stdin, leave_open)
                                     : OwnedFile(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file)
      return Error{MQRC_FILE_SYSTEM_ERROR, fmt::format("cannot read {}: {}", path, std::strerror(errno))};
    file_ = std::move(file);
    reader_.emplace(file_.get(), path);
    ++files_;
  }
}

Error UnloadOutput::failure() const {
  return {MQRC_FILE_SYSTEM_ERROR, errno == EEXIST
                                      ? path_ + " exists. -F overwrites it, and -aa adds to it"
                                      : fmt::format("cannot write {}: {}", path_, std::strerror(errno))};
}

Status UnloadOutput::start(bool moves) {
  TENACE_ASSIGN(const std::string first, fill_in_name(pattern_, 1, 1));
  if (is_series(pattern_)) {
    const std::vector<std::string> earlier = files_of_series(pattern_);
    if (earlier.empty() || (if_exists_ != IfExists::kRefuse && !moves)) return {};
    return Error{
        MQRC_FILE_SYSTEM_ERROR,
        earlier.front() + " exists, and may hold the only copy of a message. Give this series another name"};
  }
  if (moves && if_exists_ == IfExists::kReplace && is_incomplete_file(first)) {
    return Error{
        MQRC_FILE_SYSTEM_ERROR,
        first +
            " is from a run that was interrupted, and may hold the only copy of its messages. -aa adds to "
            "it; or else remove it"};
  }
  return open_file(0);
}

Status UnloadOutput::end_file(bool is_complete) {
  if (file_ && style_.header)
    std::fputs(unload_trailer(std::exchange(messages_, 0), is_complete).c_str(), file_.get());
  return sync();
}

Status UnloadOutput::finish(bool is_complete) {
  TENACE_TRY(end_file(is_complete));
  const size_t all =
      is_series(pattern_) && if_exists_ == IfExists::kReplace ? files_of_series(pattern_).size() : 0;
  if (all <= files_) return {};
  return Error{
      MQRC_FILE_SYSTEM_ERROR,
      fmt::format("{} files of an earlier, longer series also fit {}, and a load would take them too. Remove "
                  "the series, and unload again",
                  all - files_, pattern_)};
}

Status UnloadOutput::open_file(uint64_t index) {
  TENACE_TRY(end_file(true));
  TENACE_ASSIGN(path_, fill_in_name(pattern_, files_ + 1, index));
  struct stat old{};
  const bool exists = path_ != "stdout" && stat(path_.c_str(), &old) == 0;
  if (path_ == "stdout") {
    file_ = OwnedFile(stdout, leave_open);
  } else {
    const int how = if_exists_ == IfExists::kAppend    ? O_APPEND
                    : if_exists_ == IfExists::kReplace ? O_TRUNC
                    : exists && !S_ISREG(old.st_mode)  ? 0
                                                       : O_EXCL;
    const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | how, 0600);
    if (descriptor < 0) return failure();
    file_ = OwnedFile(fdopen(descriptor, "wb"), std::fclose);
    if (!file_ || (!exists && !sync_folder_of(path_))) return failure();
  }
  ++files_;
  // What is there may have been cut in the middle of a line.
  if (if_exists_ == IfExists::kAppend && old.st_size > 0) std::fputc('\n', file_.get());
  if (style_.header) std::fputs(header_.c_str(), file_.get());
  return {};
}

Status UnloadOutput::write(const Parcel& parcel, uint64_t index) {
  if (is_series(pattern_)) TENACE_TRY(open_file(index));
  write_unloaded(file_.get(), parcel, index, style_);
  ++messages_;
  return std::ferror(file_.get()) == 0 ? Status() : failure();
}

Status UnloadOutput::sync() {
  if (!file_) return {};
  FILE* file = file_.get();
  return std::fflush(file) == 0 && std::ferror(file) == 0 && sync_descriptor(fileno(file)) ? Status()
                                                                                           : failure();
}

}  // namespace tenace
