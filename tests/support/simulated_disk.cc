#include "support/simulated_disk.h"

#include <algorithm>

namespace tenace {
namespace {

constexpr size_t kSector = SimulatedDisk::kSectorBytes;

void copy_sector(const std::string& from, std::string& to, uint64_t sector) {
  const size_t start = sector * kSector;
  const size_t end = std::min({start + kSector, from.size(), to.size()});
  if (start < end) from.copy(to.data() + start, end - start, start);
}

}  // namespace

class SimulatedDisk::OpenFile final : public File {
 public:
  OpenFile(SimulatedDisk& disk, std::shared_ptr<Inode> inode, std::string path, OpenMode mode)
      : disk_(disk), inode_(std::move(inode)), path_(std::move(path)), mode_(mode) {}
  ~OpenFile() override {
    if (lock_ == LockMode::kShared) --inode_->shared_locks;
    if (lock_ == LockMode::kExclusive) inode_->exclusive_lock = false;
  }

  Result<size_t> read(uint64_t offset, char* out, size_t count) override {
    check_alignment(offset, out, count);
    TENACE_TRY(disk_.check_power(path_));
    const auto bad = inode_->unreadable_sectors.lower_bound(offset / kSector);
    if (bad != inode_->unreadable_sectors.end() && *bad * kSector < offset + count) {
      return Error{kFileError, "cannot read " + path_ + ": Input/output error"};
    }
    return offset < inode_->cached.size() ? inode_->cached.copy(out, count, offset) : 0;
  }

  bool read_without_waiting(uint64_t offset, char* out, size_t count) override {
    const Result<size_t> got = disk_.cache_warm_ ? read(offset, out, count) : size_t{0};
    return got.ok() && *got == count;
  }

  Status write(uint64_t offset, std::string_view bytes) override {
    TENACE_CHECK(!is_read_only(mode_));
    check_alignment(offset, bytes.data(), bytes.size());
    TENACE_TRY(disk_.check_power(path_));
    Status status = disk_.begin_io("write", path_);
    if (!status.ok()) bytes = bytes.substr(0, bytes.size() / 2);
    TENACE_TRY(disk_.grow(*inode_, offset + bytes.size(), path_));
    bytes.copy(inode_->cached.data() + offset, bytes.size());
    for (uint64_t sector = offset / kSector; sector * kSector < offset + bytes.size(); ++sector) {
      inode_->dirty_sectors.insert(sector);
      inode_->unreadable_sectors.erase(sector);
    }
    return status;
  }

  Status sync() override {
    const Status status = disk_.begin_io("sync", path_);
    if (!disk_.powered_) return status;
    inode_->durable.resize(inode_->cached.size());
    if (status.ok()) {
      for (const uint64_t sector : inode_->dirty_sectors)
        copy_sector(inode_->cached, inode_->durable, sector);
    }
    inode_->dirty_sectors.clear();
    return status;
  }

  void forget_cache() override {
    std::string fresh = inode_->durable;
    fresh.resize(inode_->cached.size());
    for (const uint64_t sector : inode_->dirty_sectors) copy_sector(inode_->cached, fresh, sector);
    inode_->cached = std::move(fresh);
  }

  Result<uint64_t> size() override { return inode_->cached.size(); }

  Status allocate(uint64_t size) override {
    TENACE_TRY(disk_.begin_io("allocate space for", path_));
    return disk_.grow(*inode_, size, path_);
  }

  void discard(uint64_t offset, uint64_t count) override {
    std::string& bytes = inode_->cached;
    if (offset < bytes.size())
      std::fill_n(bytes.data() + offset, std::min(count, bytes.size() - offset), '\0');
  }

  Result<bool> try_lock(LockMode mode) override {
    if (inode_->exclusive_lock || (mode == LockMode::kExclusive && inode_->shared_locks > 0)) return false;
    if (mode == LockMode::kShared) ++inode_->shared_locks;
    inode_->exclusive_lock = mode == LockMode::kExclusive;
    lock_ = mode;
    return true;
  }

 private:
  void check_alignment(uint64_t offset, const char* buffer, size_t count) const {
    TENACE_CHECK(!is_direct(mode_) ||
                 (offset | reinterpret_cast<uintptr_t>(buffer) | count) % kBlockBytes == 0);
  }

  SimulatedDisk& disk_;
  const std::shared_ptr<Inode> inode_;
  const std::string path_;
  const OpenMode mode_;
  std::optional<LockMode> lock_;
};

Result<std::unique_ptr<File>> SimulatedDisk::open(const std::string& path, OpenMode mode) {
  TENACE_TRY(check_power(path));
  if (!names_.contains(path)) {
    if (mode != OpenMode::kCreate || !directories_.contains(parent_directory(path))) {
      return Error{kNoSuchFile, "cannot open " + path + ": No such file or directory"};
    }
    TENACE_TRY(begin_io("create", path));
    change_directory({"", path, std::make_shared<Inode>()});
  }
  return std::unique_ptr<File>(std::make_unique<OpenFile>(*this, names_.at(path), path, mode));
}

std::unique_ptr<File> SimulatedDisk::open_without_waiting(const std::string& path, bool /*direct*/) {
  Result<std::unique_ptr<File>> file = open(path, OpenMode::kRead);
  return file.ok() ? std::move(*file) : nullptr;
}

Status SimulatedDisk::rename(const std::string& from, const std::string& to) {
  TENACE_TRY(begin_io("rename", from));
  if (!names_.contains(from))
    return Error{kNoSuchFile, "cannot rename " + from + ": No such file or directory"};
  change_directory({from, to, names_.at(from)});
  return {};
}

Status SimulatedDisk::remove(const std::string& path) {
  if (!names_.contains(path)) return check_power(path);
  TENACE_TRY(begin_io("remove", path));
  change_directory({path, "", nullptr});
  return {};
}

Status SimulatedDisk::make_directory(const std::string& path) {
  TENACE_TRY(check_power(path));
  directories_.insert(path);
  return {};
}

Result<std::vector<std::string>> SimulatedDisk::list(const std::string& directory) {
  TENACE_TRY(check_power(directory));
  if (!directories_.contains(directory)) {
    return Error{kNoSuchFile, "cannot list " + directory + ": No such file or directory"};
  }
  std::vector<std::string> names;
  for (const auto& [path, inode] : names_) {
    if (parent_directory(path) == directory) names.push_back(path.substr(path.rfind('/') + 1));
  }
  return names;
}

Status SimulatedDisk::sync_directory(const std::string& path) {
  TENACE_TRY(begin_io("sync", path));
  std::erase_if(unsynced_changes_, [&](const DirectoryChange& change) {
    if (parent_directory(change.to.empty() ? change.from : change.to) != path) return false;
    apply(change, durable_names_);
    return true;
  });
  return {};
}

void SimulatedDisk::fail_after(uint64_t calls, Fault fault) {
  fault_at_ = io_count_ + calls;
  fault_ = fault;
  struck_ = false;
}

void SimulatedDisk::restart(Random& random) {
  for (const DirectoryChange& change : unsynced_changes_) {
    if (random.one_in(2)) apply(change, durable_names_);
  }
  unsynced_changes_.clear();
  // A file that two renames moved may now have both names. As after fsck, each gets its own copy.
  for (auto& [path, inode] : durable_names_) {
    settle(*inode, random);
    inode = std::make_shared<Inode>(std::as_const(*inode));
  }
  names_ = durable_names_;
  restart_process();
}

void SimulatedDisk::settle(Inode& inode, Random& random) {
  // All, nothing and a mixture each find their own bugs.
  const uint64_t style = random.below(4);
  const bool keep_all = style == 0;
  const bool drop_all = style == 1;
  if (keep_all || (!drop_all && random.one_in(2))) inode.durable.resize(inode.cached.size());
  for (const uint64_t sector : inode.dirty_sectors) {
    if (drop_all || sector * kSector >= inode.durable.size()) continue;
    if (keep_all || !random.one_in(style == 2 ? 2 : 8)) {
      copy_sector(inode.cached, inode.durable, sector);
    } else if (random.one_in(4)) {
      const size_t count = std::min(kSector, inode.durable.size() - sector * kSector);
      inode.durable.replace(sector * kSector, count, random.bytes(count));
    }
  }
  inode.dirty_sectors.clear();
  inode.cached = inode.durable;
}

void SimulatedDisk::restart_process() {
  fault_at_.reset();
  struck_ = false;
  powered_ = true;
}

uint64_t SimulatedDisk::used_bytes() const {
  uint64_t total = 0;
  for (const auto& [path, inode] : names_) total += inode->cached.size();
  return total;
}

std::vector<std::string> SimulatedDisk::paths() const {
  std::vector<std::string> paths;
  for (const auto& [path, inode] : names_) paths.push_back(path);
  return paths;
}

std::string SimulatedDisk::contents(const std::string& path) const { return names_.at(path)->cached; }

void SimulatedDisk::set_contents(const std::string& path, std::string bytes) {
  std::shared_ptr<Inode>& inode = names_[path];
  if (!inode) inode = std::make_shared<Inode>();
  durable_names_[path] = inode;
  directories_.insert(parent_directory(path));
  inode->dirty_sectors.clear();
  inode->cached = bytes;
  inode->durable = std::move(bytes);
}

void SimulatedDisk::make_unreadable(const std::string& path, uint64_t offset) {
  names_.at(path)->unreadable_sectors.insert(offset / kSector);
}

std::unique_ptr<SimulatedDisk> SimulatedDisk::clone() const {
  auto copy = std::make_unique<SimulatedDisk>();
  copy->directories_ = directories_;
  for (const auto& [path, inode] : names_) copy->set_contents(path, inode->cached);
  return copy;
}

Status SimulatedDisk::begin_io(std::string_view action, const std::string& path) {
  TENACE_TRY(check_power(path));
  if (io_count_++ != fault_at_) return {};
  struck_ = true;
  powered_ = fault_ != Fault::kPowerCut;
  return Error{kFileError, "cannot " + std::string(action) + " " + path + ": Input/output error"};
}

Status SimulatedDisk::check_power(const std::string& path) const {
  if (!powered_) return Error{kFileError, "cannot reach " + path + ": the power is off"};
  return {};
}

Status SimulatedDisk::grow(Inode& inode, uint64_t size, const std::string& path) const {
  if (size <= inode.cached.size()) return {};
  if (capacity_ != UINT64_MAX && used_bytes() + size - inode.cached.size() > capacity_) {
    return Error{kDiskFull, "cannot extend " + path + ": No space left on device"};
  }
  inode.cached.resize(size);
  return {};
}

void SimulatedDisk::change_directory(DirectoryChange change) {
  apply(change, names_);
  unsynced_changes_.push_back(std::move(change));
}

void SimulatedDisk::apply(const DirectoryChange& change, Names& names) {
  names.erase(change.from);
  if (!change.to.empty()) names[change.to] = change.inode;
}

}  // namespace tenace
