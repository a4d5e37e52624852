#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "auth/principal.h"
#include "base/json.h"
#include "engine/history_entry.h"

namespace tenace {
class Engine;
}

// What `tenace history` shows.
namespace tenace::monitor {

inline constexpr const char* kHistoryVerb = "history";

struct HistoryFilter {
  std::string object = "*";  // It may end in '*'.
  std::string user;          // Empty for any.
  int64_t since_ms = INT64_MIN;
  int64_t until_ms = INT64_MAX;

  // As the arguments of the verb.
  std::vector<std::string> words() const;
  static HistoryFilter from_words(std::vector<std::string> words);
};

// Goes through the history from its oldest entry, and keeps those that pass the filter and whose object the
// principal may display.
class HistoryReader {
 public:
  HistoryReader(const Engine& engine, Principal principal, HistoryFilter filter)
      : engine_(engine), principal_(std::move(principal)), filter_(std::move(filter)) {}

  // Looks at one entry. Returns whether there was one.
  bool step();
  // Each is from entry_to_json().
  std::vector<std::string> take() { return std::move(entries_); }

 private:
  bool passes(const HistoryEntry& change) const;

  const Engine& engine_;
  Principal principal_;
  HistoryFilter filter_;
  uint64_t last_number_ = 0;
  std::vector<std::string> entries_;
};

// As docs/history.md describes it.
Json entry_to_json(const HistoryEntry& change);
// One line, from an entry's JSON.
std::string history_line(const Json& entry);

// "set to NO by 'ann' at ..., with ALTER ...", if the entry created a queue or topic or changed its DEFPSIST.
// Otherwise empty.
std::string describe_persistence_change(const HistoryEntry& change);

}  // namespace tenace::monitor
