#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "store/records.h"

namespace tenace {

// What a store's state and summaries mean, for tools that read a store without running it.
class StoredNames {
 public:
  explicit StoredNames(const StateMap& state);

  // Empty if its definition is missing.
  const std::string& queue_manager() const { return queue_manager_; }
  // None if the summary is unreadable, or its queue is not defined.
  std::optional<std::string> queue_of(std::string_view summary) const;
  // "MsgId 414D... on queue PAYMENTS", as far as it is known.
  std::string describe(std::string_view summary) const;

 private:
  std::string queue_manager_;
  std::map<uint32_t, std::string> queues_;
};

}  // namespace tenace
