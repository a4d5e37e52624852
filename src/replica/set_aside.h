#pragma once

#include <string>

#include "base/file_system.h"

// A member's damaged store may hold the only copy of something, should the others be damaged too. So its
// files are kept beside it until the member is whole again. A crash at any step leaves a store that is still
// damaged.
namespace tenace::group {

inline std::string set_aside_folder(const std::string& directory) { return directory + ".damaged"; }

// Leaves `directory` empty. If a store is kept there already, this one was never whole, and is removed.
Status set_store_aside(FileSystem& files, const std::string& directory);
Result<bool> has_store_set_aside(FileSystem& files, const std::string& directory);
Status remove_store_set_aside(FileSystem& files, const std::string& directory);

}  // namespace tenace::group
