#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transfer/unload/unload_file.h"

// The files that one -f of dmpmqmsg names: one file, standard input or output, or with %n or %i in the name,
// one for each message.
namespace tenace {

using OwnedFile = std::unique_ptr<FILE, int (*)(FILE*)>;

class UnloadInput {
 public:
  explicit UnloadInput(std::string pattern) : pattern_(std::move(pattern)) {}

  // None at the end. A series is every file that fits, by number.
  Result<std::optional<Parcel>> next();
  uint64_t files() const { return files_; }

 private:
  std::string pattern_;
  std::vector<std::string> paths_;
  uint64_t files_ = 0;
  OwnedFile file_{nullptr, std::fclose};
  std::optional<UnloadReader> reader_;
};

class UnloadOutput {
 public:
  enum class IfExists : uint8_t { kRefuse, kReplace, kAppend };

  UnloadOutput(std::string pattern, IfExists if_exists, UnloadStyle style, std::string header)
      : pattern_(std::move(pattern)), if_exists_(if_exists), style_(style), header_(std::move(header)) {}

  // Makes the file, unless it is a series. Only its owner may read a new one. A move overwrites nothing that
  // an interrupted one may have left.
  Status start(bool moves);
  // `index` is the message's position in its source.
  Status write(const Parcel& parcel, uint64_t index);
  // After this, all that was written survives a power cut.
  Status sync();
  // Writes the trailer, and syncs.
  Status finish(bool is_complete);
  uint64_t files() const { return files_; }

 private:
  Status open_file(uint64_t index);
  Status end_file(bool is_complete);
  Error failure() const;

  std::string pattern_;
  IfExists if_exists_;
  UnloadStyle style_;
  std::string header_, path_;
  uint64_t files_ = 0;
  uint64_t messages_ = 0;  // In this file.
  OwnedFile file_{nullptr, std::fclose};
};

}  // namespace tenace
