#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file_system.h"

// The envelope at the start of every durable file: kind, format version, the log's identity, a length and
// checksums. Whatever follows the body is no part of it.
namespace tenace {

enum class FileKind : uint16_t { kSegment = 1, kCheckpoint = 2, kIndex = 3, kKept = 4 };

inline constexpr size_t kSealHeaderBytes = 36;

struct Sealed {
  uint64_t identity = 0;
  std::string body;
  uint16_t version = 0;
};

std::string seal(FileKind kind, uint64_t identity, std::string_view body);

// Fails with kDamaged or kNewerFormat, naming `path`.
Result<Sealed> read_sealed(File& file, const std::string& path, FileKind kind);

// Writes `bytes` at the start of a new or old file, and syncs the file but not its directory.
Status write_and_sync(FileSystem& files, const std::string& path, std::string_view bytes);

// "PATH at offset N: what", as kDamaged.
Error damage_at(const std::string& path, uint64_t offset, std::string_view what);

}  // namespace tenace
