#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "log/log_directory.h"
#include "store/store.h"

// The side file that carries NPMCLASS(HIGH) messages from a clean stop to the next start, and no further.
namespace tenace {

inline constexpr std::string_view kKeptName = "kept";

struct KeptRecord {
  MessageNumber number = 0;
  uint32_t backout_count = 0;
  std::string_view summary;
  SharedBytes payload;
};

// The file appears whole, at finish(), or not at all.
class KeptWriter {
 public:
  explicit KeptWriter(const LogDirectory& directory) : directory_(directory) {}

  Status add(const KeptRecord& record);
  Status finish();
  // Gives the space back after a failure.
  Status abandon();

 private:
  Status write_buffer();

  const LogDirectory& directory_;
  std::unique_ptr<File> file_;
  std::string buffer_;
  uint64_t offset_ = kSealHeaderBytes + sizeof(uint64_t);
  uint64_t count_ = 0;
};

// Succeeds if there is no file. `on_damage` hears of each loss, and decides whether to go on.
Status read_kept_file(const LogDirectory& directory, const std::function<Status(const KeptRecord&)>& sink,
                      const std::function<Status(const Error&)>& on_damage);

// Durably, so that no later start can load it. A damaged file is kept under another name.
Status retire_kept_file(const LogDirectory& directory, bool damaged);

}  // namespace tenace
