#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace tenace {

// The reasons of file errors. Their text names the call, the path and the cause.
inline constexpr Reason kDiskFull = MQRC_Q_SPACE_NOT_AVAILABLE;
inline constexpr Reason kNoSuchFile = MQRC_UNKNOWN_OBJECT_NAME;
inline constexpr Reason kTooManyFiles = MQRC_STORAGE_NOT_AVAILABLE;
inline constexpr Reason kFileError = MQRC_RESOURCE_PROBLEM;

// Whether the call may simply be tried again later. Never true of a failed sync.
inline bool is_shortage(Reason reason) { return reason == kDiskFull || reason == kTooManyFiles; }

// What direct I/O asks of offsets, lengths and buffers.
inline constexpr size_t kBlockBytes = 4096;

enum class OpenMode : uint8_t {
  kRead,
  kWrite,
  kDirect,      // As kWrite, but around the page cache where the file system allows. All I/O must be aligned.
  kDirectRead,  // The same, only for reading.
  kCreate,      // As kWrite, and makes the file if it is missing. It keeps what the file holds.
};

constexpr bool is_read_only(OpenMode mode) {
  return mode == OpenMode::kRead || mode == OpenMode::kDirectRead;
}
constexpr bool is_direct(OpenMode mode) { return mode == OpenMode::kDirect || mode == OpenMode::kDirectRead; }

enum class LockMode : uint8_t { kShared, kExclusive };

// An open file. Nothing done to it is durable before sync().
class File {
 public:
  virtual ~File() = default;

  // Returns fewer than `count` bytes only at the end of the file.
  virtual Result<size_t> read(uint64_t offset, char* out, size_t count) = 0;
  // Reads all `count` bytes if that needs no wait for the disk, and otherwise returns false.
  virtual bool read_without_waiting(uint64_t /*offset*/, char* /*out*/, size_t /*count*/) { return false; }
  // After a failure, any part of `bytes` may have been written.
  virtual Status write(uint64_t offset, std::string_view bytes) = 0;
  // After a failure the unsynced bytes may be lost, though reads still see them and a second sync succeeds.
  virtual Status sync() = 0;
  // Makes the next reads come from the disk.
  virtual void forget_cache() = 0;

  virtual Result<uint64_t> size() = 0;
  // Grows the file to at least `size`, and sets disk space aside for all of it.
  virtual Status allocate(uint64_t size) = 0;
  // Gives the disk space of a range back, if the file system can.
  virtual void discard(uint64_t offset, uint64_t count) = 0;

  // An advisory lock, held until the file is closed. False if another holder stands in the way.
  virtual Result<bool> try_lock(LockMode mode) = 0;

  // For Executor::read_directly(). Negative if it is no file of the system.
  virtual int descriptor() const { return -1; }

  Result<std::string> read_string(uint64_t offset, size_t count);
};

// Safe on any thread. A change to a directory is not durable before sync_directory().
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual Result<std::unique_ptr<File>> open(const std::string& path, OpenMode mode) = 0;
  virtual Status rename(const std::string& from, const std::string& to) = 0;  // Replaces `to`.
  virtual Status remove(const std::string& path) = 0;                         // Succeeds if it is missing.

  virtual Status make_directory(const std::string& path) = 0;                       // Succeeds if it exists.
  virtual Result<std::vector<std::string>> list(const std::string& directory) = 0;  // Names, sorted.
  virtual Status sync_directory(const std::string& path) = 0;

  // For reading; if `direct`, around the page cache. Null if that could wait for the disk, or fails.
  virtual std::unique_ptr<File> open_without_waiting(const std::string& /*path*/, bool /*direct*/) {
    return nullptr;
  }
  // A hint: the start of the file will be read, so the system's cache should fetch it.
  virtual void prefetch(const std::string& /*path*/, uint64_t /*count*/) {}
};

FileSystem& posix_file_system();

// "a/b" for "a/b/c", and "." for "c".
std::string parent_directory(std::string_view path);

}  // namespace tenace
