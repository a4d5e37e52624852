#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// Small files outside the store.
namespace tenace {

// From errno: "Cannot ACTION PATH: why". 2035 for a missing permission, 2071 for a full disk, else 2102.
Error path_error(std::string_view action, const std::string& path);

// Also reads a pipe. Fails for more than `max_bytes`.
Result<std::string> read_plain_file(const std::string& path, size_t max_bytes);

enum class Sync : bool { kNo, kYes };
// A reader sees the old text or the new, never a mixture.
Status replace_plain_file(const std::string& path, std::string_view text, Sync sync, unsigned mode = 0600);

// With its parents. What it creates is synced.
Status make_folders(const std::string& path);
// Follows no link.
Status remove_tree(const std::string& path);

// The files of a folder that have this ending, in the order of their names. Any other path stands for itself.
std::vector<std::string> files_at(const std::string& path, std::string_view ending);

}  // namespace tenace
