#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/file_system.h"
#include "base/random.h"

namespace tenace {

// A file system in memory that remembers what was synced, directory entries included. For one thread.
// Directories themselves are durable at once; "/" and "." exist from the start.
class SimulatedDisk final : public FileSystem {
 public:
  static constexpr size_t kSectorBytes = 512;

  enum class Fault : uint8_t {
    kPowerCut,  // The call and all later ones fail, until restart().
    kError,     // The call alone fails. A failed sync leaves its bytes in the cache and off the disk.
  };

  Result<std::unique_ptr<File>> open(const std::string& path, OpenMode mode) override;
  std::unique_ptr<File> open_without_waiting(const std::string& path, bool direct) override;
  void prefetch(const std::string& path, uint64_t /*count*/) override { prefetched_.push_back(path); }
  Status rename(const std::string& from, const std::string& to) override;
  Status remove(const std::string& path) override;
  Status make_directory(const std::string& path) override;
  Result<std::vector<std::string>> list(const std::string& directory) override;
  Status sync_directory(const std::string& path) override;

  // Calls that change something count as I/O: write, sync, allocate, create, rename and remove.
  uint64_t io_count() const { return io_count_; }
  // Strikes after `calls` more of them have succeeded. A write that is struck may land in part.
  void fail_after(uint64_t calls, Fault fault);
  bool fault_struck() const { return struck_; }
  bool powered() const { return powered_; }

  // Comes back after a power cut. Each unsynced sector and directory change is kept, dropped or (a sector)
  // filled with noise, as `random` decides. No file may be open.
  void restart(Random& random);
  // Comes back after only the process died: the cache is intact, and what was unsynced still is.
  void restart_process();

  // Growth past this many bytes in all fails with kDiskFull.
  void set_capacity(uint64_t bytes) { capacity_ = bytes; }
  uint64_t used_bytes() const;

  // Whether read_without_waiting() succeeds. It does not at first.
  void set_cache_warm(bool warm) { cache_warm_ = warm; }
  std::vector<std::string> take_prefetched() { return std::exchange(prefetched_, {}); }

  // For looking at files and damaging them, behind the back of the cache and the counters.
  std::vector<std::string> paths() const;
  std::string contents(const std::string& path) const;
  void set_contents(const std::string& path, std::string bytes);
  // Reads of the sector that holds this byte fail until it is written again.
  void make_unreadable(const std::string& path, uint64_t offset);
  // A disk with the same files, all synced.
  std::unique_ptr<SimulatedDisk> clone() const;

 private:
  class OpenFile;

  struct Inode {
    std::string cached;
    std::string durable;
    std::set<uint64_t> dirty_sectors;
    std::set<uint64_t> unreadable_sectors;
    int shared_locks = 0;
    bool exclusive_lock = false;
  };
  // Atomic: `from` is unlinked, and `to` names the inode. Either may be empty.
  struct DirectoryChange {
    std::string from;
    std::string to;
    std::shared_ptr<Inode> inode;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;

  Status begin_io(std::string_view action, const std::string& path);
  Status check_power(const std::string& path) const;
  Status grow(Inode& inode, uint64_t size, const std::string& path) const;
  void change_directory(DirectoryChange change);
  static void apply(const DirectoryChange& change, Names& names);
  static void settle(Inode& inode, Random& random);

  Names names_;
  Names durable_names_;
  std::vector<DirectoryChange> unsynced_changes_;
  std::set<std::string> directories_ = {"/", "."};
  uint64_t capacity_ = UINT64_MAX;
  uint64_t io_count_ = 0;
  std::optional<uint64_t> fault_at_;
  Fault fault_ = Fault::kPowerCut;
  bool struck_ = false;
  bool powered_ = true;
  bool cache_warm_ = false;
  std::vector<std::string> prefetched_;
};

}  // namespace tenace
