#pragma once

#include <optional>
#include <string>

#include "base/executor.h"
#include "server/runtime/census.h"

namespace tenace {

// The newest count of messages that this node has taken or been sent, and the file that outlives the process.
class LastCensus {
 public:
  // The executor stops before this is destroyed.
  LastCensus(std::string path, Executor& executor)
      : path_(std::move(path)), executor_(executor), census_(load_census(path_)) {}

  const std::optional<Census>& get() const { return census_; }
  // Writes the file in the background.
  void set(Census census);
  // Writes it on this thread.
  void save_now() const;

 private:
  void save_later();

  const std::string path_;
  Executor& executor_;
  std::optional<Census> census_;
  bool saving_ = false;
  bool stale_ = false;
};

}  // namespace tenace
