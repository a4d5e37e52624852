#include "replica/set_aside.h"

#include <algorithm>

#include "log/log_directory.h"

namespace tenace::group {
namespace {

constexpr std::string_view kCompleteName = "complete";

Result<std::vector<std::string>> list_set_aside(FileSystem& files, const std::string& directory) {
  Result<std::vector<std::string>> names = files.list(set_aside_folder(directory));
  if (names.reason() == kNoSuchFile) return std::vector<std::string>();
  return names;
}

}  // namespace

Status set_store_aside(FileSystem& files, const std::string& directory) {
  const std::string folder = set_aside_folder(directory);
  TENACE_TRY(files.make_directory(folder));
  TENACE_TRY(files.sync_directory(parent_directory(folder)));
  TENACE_ASSIGN(const std::vector<std::string> kept, files.list(folder));
  const bool complete = std::ranges::count(kept, kCompleteName) > 0;
  TENACE_ASSIGN(const std::vector<std::string> names, files.list(directory));
  // The checkpoints go first: without them, what is left can never pass for a store.
  for (const bool checkpoints : {true, false}) {
    for (const std::string& name : names) {
      if (name.starts_with("checkpoint") != checkpoints) continue;
      const std::string path = directory + "/" + name;
      TENACE_TRY(complete || name.starts_with(kSparePrefix) ? files.remove(path)
                                                            : files.rename(path, folder + "/" + name));
    }
    TENACE_TRY(files.sync_directory(folder));
    TENACE_TRY(files.sync_directory(directory));
  }
  TENACE_TRY(files.open(folder + "/" + std::string(kCompleteName), OpenMode::kCreate));
  return files.sync_directory(folder);
}

Result<bool> has_store_set_aside(FileSystem& files, const std::string& directory) {
  TENACE_ASSIGN(const std::vector<std::string> names, list_set_aside(files, directory));
  return !names.empty();
}

Status remove_store_set_aside(FileSystem& files, const std::string& directory) {
  const std::string folder = set_aside_folder(directory);
  TENACE_TRY(files.remove(folder + "/" + std::string(kCompleteName)));
  TENACE_TRY(files.sync_directory(folder));
  TENACE_ASSIGN(const std::vector<std::string> names, list_set_aside(files, directory));
  for (const std::string& name : names) TENACE_TRY(files.remove(folder + "/" + name));
  return files.sync_directory(folder);
}

}  // namespace tenace::group
