#include "sim/planted_bugs.h"

#include "log/format.h"
#include "store/records.h"

namespace tenace::sim {
namespace {

// Syncs only every other time.
class ForgetfulFile final : public File {
 public:
  explicit ForgetfulFile(std::unique_ptr<File> file) : file_(std::move(file)) {}

  Status sync() override { return ++syncs_ % 2 == 0 ? Status() : file_->sync(); }

  Result<size_t> read(uint64_t offset, char* out, size_t count) override {
    return file_->read(offset, out, count);
  }
  Status write(uint64_t offset, std::string_view bytes) override { return file_->write(offset, bytes); }
  void forget_cache() override { file_->forget_cache(); }
  Result<uint64_t> size() override { return file_->size(); }
  Status allocate(uint64_t size) override { return file_->allocate(size); }
  void discard(uint64_t offset, uint64_t count) override { file_->discard(offset, count); }
  Result<bool> try_lock(LockMode mode) override { return file_->try_lock(mode); }

 private:
  const std::unique_ptr<File> file_;
  int syncs_ = 0;
};

class BuggyFiles final : public FileSystem {
 public:
  BuggyFiles(Bug bug, FileSystem& files) : bug_(bug), files_(files) {}

  Result<std::unique_ptr<File>> open(const std::string& path, OpenMode mode) override {
    TENACE_ASSIGN(std::unique_ptr<File> file, files_.open(path, mode));
    if (bug_ == Bug::kMissingSync && mode == OpenMode::kDirect)
      file = std::make_unique<ForgetfulFile>(std::move(file));
    return file;
  }
  Status sync_directory(const std::string& path) override {
    return bug_ == Bug::kMissingDirectorySync ? Status() : files_.sync_directory(path);
  }

  std::unique_ptr<File> open_without_waiting(const std::string& path, bool direct) override {
    return files_.open_without_waiting(path, direct);
  }
  Status rename(const std::string& from, const std::string& to) override { return files_.rename(from, to); }
  Status remove(const std::string& path) override { return files_.remove(path); }
  Status make_directory(const std::string& path) override { return files_.make_directory(path); }
  Result<std::vector<std::string>> list(const std::string& directory) override {
    return files_.list(directory);
  }

 private:
  const Bug bug_;
  FileSystem& files_;
};

// The bytes of the piece that an error names, as a reader that checks nothing would return them.
Result<SharedBytes> read_unchecked(FileSystem& files, const Error& error) {
  constexpr std::string_view kOffsetWords = " at offset ";
  const size_t words = error.text.find(kOffsetWords);
  if (words == std::string::npos) return error;
  const uint64_t offset = std::stoull(error.text.substr(words + kOffsetWords.size()));
  TENACE_ASSIGN(const auto file, files.open(error.text.substr(0, words), OpenMode::kRead));
  TENACE_ASSIGN(const std::string bytes, file->read_string(offset, kMaxBatchBytes));
  ByteReader in(std::string_view(bytes).substr(0, claimed_record_bytes(bytes)));
  in.skip(kRecordHeaderBytes);
  const std::optional<PieceHead> head = decode_piece_head(in);
  if (!head || head->count != 1) return error;
  return SharedBytes(std::string(in.rest()));
}

class BuggyStore final : public Store {
 public:
  BuggyStore(Bug bug, Store& store, FileSystem& files, Executor& executor)
      : bug_(bug), store_(store), files_(files), executor_(executor) {}

  void commit(Transaction transaction, std::function<void()> durable) override {
    if (bug_ != Bug::kEarlyAcknowledgement) return store_.commit(std::move(transaction), std::move(durable));
    store_.commit(std::move(transaction), [] {});
    executor_.run(Lane::kPassword, [] {}, std::move(durable));
  }
  void read(Slot slot, std::function<void(Result<SharedBytes>)> done) override {
    if (bug_ != Bug::kSkippedChecksum) return store_.read(slot, std::move(done));
    store_.read(slot, [this, done = std::move(done)](const Result<SharedBytes>& payload) {
      done(payload.ok() ? payload : read_unchecked(files_, payload.error()));
    });
  }

  Status recover(RecoveryVisitor& visitor) override { return store_.recover(visitor); }
  Result<Slot> add(Persistence persistence, std::string_view summary, SharedBytes payload) override {
    return store_.add(persistence, summary, std::move(payload));
  }
  Result<Slot> add_from_reserve(std::string_view summary, SharedBytes payload) override {
    return store_.add_from_reserve(summary, std::move(payload));
  }
  MessageNumber number(Slot slot) const override { return store_.number(slot); }
  const SharedBytes* find_in_memory(Slot slot) const override { return store_.find_in_memory(slot); }
  size_t stored_bytes(Slot slot) const override { return store_.stored_bytes(slot); }
  Status check_room() override { return store_.check_room(); }
  void release(Slot slot) override { store_.release(slot); }
  void flush() override { store_.flush(); }
  void tick() override { store_.tick(); }
  bool congested() const override { return store_.congested(); }
  void when_drained(std::function<void()> drained) override { store_.when_drained(std::move(drained)); }
  bool busy() const override { return store_.busy(); }
  Status close(const std::vector<KeptMessage>& keep) override { return store_.close(keep); }

 private:
  const Bug bug_;
  Store& store_;
  FileSystem& files_;
  Executor& executor_;
};

}  // namespace

std::unique_ptr<FileSystem> plant_in_files(Bug bug, FileSystem& files) {
  return std::make_unique<BuggyFiles>(bug, files);
}

std::unique_ptr<Store> plant_in_store(Bug bug, Store& store, FileSystem& files, Executor& executor) {
  return std::make_unique<BuggyStore>(bug, store, files, executor);
}

}  // namespace tenace::sim
