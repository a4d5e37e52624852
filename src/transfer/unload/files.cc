#include "transfer/unload/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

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
      if (!parcel.ok() || *parcel || !is_series(pattern_)) return parcel;
    }
    TENACE_ASSIGN(const std::string path, fill_in_name(pattern_, files_ + 1, files_ + 1));
    OwnedFile file = path == "stdin" ? OwnedFile(stdin, leave_open)
                                     : OwnedFile(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file && errno == ENOENT && files_ > 0) return std::optional<Parcel>();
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

Status UnloadOutput::start() { return is_series(pattern_) ? Status() : open_file(0); }

Status UnloadOutput::open_file(uint64_t index) {
  TENACE_TRY(sync());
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
  return std::ferror(file_.get()) == 0 ? Status() : failure();
}

Status UnloadOutput::sync() {
  if (!file_) return {};
  FILE* file = file_.get();
  return std::fflush(file) == 0 && std::ferror(file) == 0 && sync_descriptor(fileno(file)) ? Status()
                                                                                           : failure();
}

}  // namespace tenace
