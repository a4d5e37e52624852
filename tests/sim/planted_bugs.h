#pragma once

#include <cstdint>
#include <memory>

#include "base/executor.h"
#include "base/file_system.h"
#include "store/store.h"

// Mistakes that a store could make, to show that the simulation notices them. Each is a wrapper around the
// real file system or the real store, so the product has no switch for any of them.
namespace tenace::sim {

enum class Bug : uint8_t {
  kNone,
  kMissingSync,
  kMissingDirectorySync,
  kEarlyAcknowledgement,
  kSkippedChecksum
};

std::unique_ptr<FileSystem> plant_in_files(Bug bug, FileSystem& files);
std::unique_ptr<Store> plant_in_store(Bug bug, Store& store, FileSystem& files, Executor& executor);

}  // namespace tenace::sim
