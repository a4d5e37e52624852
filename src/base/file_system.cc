#include "base/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace tenace {
namespace {

// Messages are private to the queue manager's owner.
constexpr mode_t kPrivateFileMode = 0600;
constexpr mode_t kPrivateDirectoryMode = 0700;
constexpr uint64_t kResolveCached = 0x20;  // RESOLVE_CACHED, which RHEL 8's headers lack.

Error file_failure(std::string_view action, const std::string& path, int code = errno) {
  Reason reason = kFileError;
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) reason = kDiskFull;
  if (code == EMFILE || code == ENFILE) reason = kTooManyFiles;
  if (code == ENOENT) reason = kNoSuchFile;
  return {reason,
          "cannot " + std::string(action) + " " + path + ": " + std::generic_category().message(code)};
}

class PosixFile final : public File {
 public:
  PosixFile(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  PosixFile(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  Result<size_t> read(uint64_t offset, char* out, size_t count) override {
    size_t total = 0;
    while (total < count) {
      const ssize_t got =
          ::pread(descriptor_, out + total, count - total, static_cast<off_t>(offset + total));
      if (got == 0) break;
      if (got > 0) {
        total += static_cast<size_t>(got);
      } else if (const int code = errno; !worth_repeating(code)) {
        return file_failure("read", path_ + " at offset " + std::to_string(offset + total), code);
      }
    }
    return total;
  }

  bool read_without_waiting(uint64_t offset, char* out, size_t count) override {
    const iovec buffer{out, count};
    // musl before 1.2.5 has no preadv2().
    return ::syscall(SYS_preadv2, descriptor_, &buffer, 1L, offset, 0L, RWF_NOWAIT) ==
           static_cast<long>(count);
  }

  Status write(uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (written > 0) {
        bytes.remove_prefix(static_cast<size_t>(written));
        offset += static_cast<uint64_t>(written);
      } else if (const int code = written == 0 ? ENOSPC : errno; !worth_repeating(code)) {
        return file_failure("write", path_, code);
      }
    }
    return {};
  }

  Status sync() override {
    // Never kDiskFull: nobody may take a failed sync for something that passes.
    if (::fdatasync(descriptor_) != 0) return Error{kFileError, file_failure("sync", path_).text};
    return {};
  }

  void forget_cache() override { ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

  Result<uint64_t> size() override {
    struct stat facts{};
    if (::fstat(descriptor_, &facts) != 0) return file_failure("measure", path_);
    return static_cast<uint64_t>(facts.st_size);
  }

  Status allocate(uint64_t size) override {
    int code = EINTR;
    while (code == EINTR) code = ::posix_fallocate(descriptor_, 0, static_cast<off_t>(size));
    if (code != 0) return file_failure("allocate space for", path_, code);
    return {};
  }

  void discard(uint64_t offset, uint64_t count) override {
    ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                static_cast<off_t>(count));
  }

  Result<bool> try_lock(LockMode mode) override {
    if (::flock(descriptor_, (mode == LockMode::kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) return true;
    if (errno == EWOULDBLOCK) return false;
    return file_failure("lock", path_);
  }

  int descriptor() const override { return descriptor_; }

 private:
  // Some file systems accept O_DIRECT at open and refuse it only at the first transfer.
  bool worth_repeating(int code) const {
    if (code != EINVAL) return code == EINTR;
    const int flags = ::fcntl(descriptor_, F_GETFL);
    return flags >= 0 && (flags & O_DIRECT) != 0 && ::fcntl(descriptor_, F_SETFL, flags & ~O_DIRECT) == 0;
  }

  const int descriptor_;
  const std::string path_;
};

class PosixFileSystem final : public FileSystem {
 public:
  Result<std::unique_ptr<File>> open(const std::string& path, OpenMode mode) override {
    int flags = O_CLOEXEC | (is_read_only(mode) ? O_RDONLY : O_RDWR);
    if (mode == OpenMode::kCreate) flags |= O_CREAT;
    int descriptor = is_direct(mode) ? ::open(path.c_str(), flags | O_DIRECT) : -1;
    if (descriptor < 0) descriptor = ::open(path.c_str(), flags, kPrivateFileMode);
    if (descriptor < 0) return file_failure("open", path);
    return std::unique_ptr<File>(std::make_unique<PosixFile>(descriptor, path));
  }

  std::unique_ptr<File> open_without_waiting(const std::string& path, bool direct) override {
    const open_how how{.flags = O_RDONLY | O_CLOEXEC | O_NOATIME | (direct ? unsigned{O_DIRECT} : 0),
                       .resolve = kResolveCached};
    const long descriptor = ::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how);
    return descriptor < 0 ? nullptr : std::make_unique<PosixFile>(static_cast<int>(descriptor), path);
  }

  void prefetch(const std::string& path, uint64_t count) override {
    constexpr off_t kStepBytes = 512 << 10;  // The kernel cuts a longer request short.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    for (off_t offset = 0; offset < static_cast<off_t>(count); offset += kStepBytes) {
      ::posix_fadvise(descriptor, offset, std::min<off_t>(kStepBytes, count - offset), POSIX_FADV_WILLNEED);
    }
    ::close(descriptor);
  }

  Status rename(const std::string& from, const std::string& to) override {
    if (::rename(from.c_str(), to.c_str()) != 0) return file_failure("rename", from);
    return {};
  }

  Status remove(const std::string& path) override {
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) return file_failure("remove", path);
    return {};
  }

  Status make_directory(const std::string& path) override {
    if (::mkdir(path.c_str(), kPrivateDirectoryMode) != 0 && errno != EEXIST)
      return file_failure("make", path);
    return {};
  }

  Result<std::vector<std::string>> list(const std::string& directory) override {
    DIR* stream = ::opendir(directory.c_str());
    if (stream == nullptr) return file_failure("list", directory);
    std::vector<std::string> names;
    while (true) {
      errno = 0;
      const dirent* entry = ::readdir(stream);
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    const int code = errno;
    ::closedir(stream);
    if (code != 0) return file_failure("list", directory, code);
    std::ranges::sort(names);
    return names;
  }

  Status sync_directory(const std::string& path) override {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return file_failure("open", path);
    const int code = ::fsync(descriptor) == 0 ? 0 : errno;
    ::close(descriptor);
    if (code != 0) return Error{kFileError, file_failure("sync", path, code).text};
    return {};
  }
};

}  // namespace

Result<std::string> File::read_string(uint64_t offset, size_t count) {
  std::string bytes(count, '\0');
  TENACE_ASSIGN(const size_t got, read(offset, bytes.data(), count));
  bytes.resize(got);
  return bytes;
}

FileSystem& posix_file_system() {
  static PosixFileSystem file_system;
  return file_system;
}

std::string parent_directory(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

}  // namespace tenace
