#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "catalog/catalog.h"

// Applies MQSC to a catalog that has no queue manager behind it, by the rules that a live one follows.
namespace tenace {

// A command that is about to change the catalog. The pointers last only for the call.
struct OfflineChange {
  int line;              // Where the command starts, from 1.
  const Object* before;  // Null if the object is new.
  const Object* after;   // Null if it is deleted.
  bool replaces;         // DEFINE ... REPLACE of an object that exists.
  // The attributes that the command names, each with its own line.
  std::vector<std::pair<Selector, int>> named;
};

struct OfflineProblem {
  int line;
  Reason reason;
  std::string text;
  ObjectType type;
  std::string object;  // Empty if the name could not be read.
  const Kind* kind;    // Null if the command does not say.
  bool deletes;
};

inline constexpr size_t kMaxUnknownKeywords = 256;

struct OfflineSummary {
  size_t applied_commands = 0;
  size_t skipped_commands = 0;    // Those that define nothing, and those that Tenace does not know.
  size_t skipped_attributes = 0;  // Those that Tenace does not know.
  size_t verbless_commands = 0;   // Skipped commands that do not even start with an MQSC verb.
  // The first kMaxUnknownKeywords different commands and attributes that Tenace does not know, each with the
  // line where it is first met.
  std::vector<std::pair<std::string, int>> unknown_keywords;
  // Commands that a queue manager would refuse, such as a bad value or ALTER of nothing. They change nothing.
  std::vector<OfflineProblem> problems;
};

// `script` is a file's bytes, in any encoding that runmqsc reads. `catalog` starts from default_objects().
OfflineSummary apply_script(Catalog& catalog, std::string_view script,
                            const std::function<void(const OfflineChange&)>& observer = {});

// The name in the header of dmpmqcfg output; empty if `script` has no such header.
std::string dumped_queue_manager_name(std::string_view script);

}  // namespace tenace
