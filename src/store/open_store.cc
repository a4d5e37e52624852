#include "store/open_store.h"

#include "store/log_store.h"

namespace tenace {

Status create_store(FileSystem& files, const std::string& directory, Random& random, uint32_t segment_bytes) {
  return create_store_with(files, directory, random, segment_bytes, std::nullopt);
}

Status create_store_with(FileSystem& files, const std::string& directory, Random& random,
                         uint32_t segment_bytes, std::optional<History> history) {
  if (!is_segment_size(segment_bytes)) {
    return Error{MQRC_OPTIONS_ERROR, "the segment size must be a power of two from 64 KiB to 64 MiB"};
  }
  TENACE_TRY(files.make_directory(directory));
  TENACE_ASSIGN(const std::vector<std::string> names, files.list(directory));
  if (!names.empty()) return Error{kFileError, "cannot make a store in " + directory + ": it is not empty"};

  const LogDirectory log{files, directory, random.next(), segment_bytes};
  // The reserve is taken now, so that a disk which is too small shows at once.
  for (uint64_t spare = 0; spare <= Journal::kRoomWanted; ++spare) {
    TENACE_TRY(log.allocate_spare(log.path(kSparePrefix, spare)));
  }
  TENACE_TRY(files.open(log.path(kPinName), OpenMode::kCreate));
  TENACE_TRY(log.activate(log.path(kSparePrefix, 0), kFirstSegment, false));
  const Checkpoint empty{.identity = log.identity,
                         .segment_bytes = segment_bytes,
                         .cursor = {log.first_batch_of(kFirstSegment)},
                         .history = std::move(history)};
  TENACE_TRY(write_checkpoint(log, empty, 0));
  TENACE_TRY(files.sync_directory(directory));
  return files.sync_directory(parent_directory(directory));
}

std::unique_ptr<DiskStore> open_store(FileSystem& files, std::string directory, Executor& executor,
                                      Logger& logger, StoreOptions options) {
  return std::make_unique<LogStore>(files, std::move(directory), &executor, logger, std::move(options));
}

}  // namespace tenace
