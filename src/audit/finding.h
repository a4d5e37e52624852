#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "audit/site.h"

namespace tenace::audit {

enum class Level : uint8_t { kInfo, kWarning, kError };
std::string_view level_name(Level level);  // "info", "warning" or "error".

// In the order of the report.
enum class RuleId : uint8_t {
  kUnresolvedRoute,
  kBrokenStream,
  kPersistentTemporaryModel,
  kNoBeforeYes,
  kCopyNotPersistent,
  kReplaceResetsPersistence,
  kClusterDisagrees,
  kClusterNotJoined,
  kChoiceLeftToInfrastructure,
  kRestPutWithoutPersistence,
  kNonPersistentOnPersistentQueue,
  kHeldInDoubt,
  kNpmClassForPersistence,
  kDefaultChanged,
  kNoChannel,
  kNoDeadLetterQueue,
  kLengthShrinks,
  kNoBackoutQueue,
  kCommandRefused,
  kNonPersistentDefault,
  kYesBeforeNo,
  kFastChannel,
  kStreamCopy,
  kExpiryCapped,
  kNonPersistentDelayed,
};

struct Rule {
  std::string_view name;
  Level level;
  bool needs_live;
  std::string_view title;
  std::string_view explanation;  // What holds for every finding of the rule.
};
const std::vector<Rule>& all_rules();  // By RuleId.
const Rule& rule_of(RuleId id);

struct Finding {
  RuleId id;
  std::string queue_manager;
  std::string object;
  std::string type;     // The object's MQSC keyword.
  std::string subject;  // Tells findings of one rule and object apart: an application, a cluster.
  std::string message;
  std::string fix;  // MQSC, one command a line, where MQSC cures it.
  Place place;
  std::string gist;  // A few words for the lists that leave the message out.

  const Rule& rule() const { return rule_of(id); }
};

// Routes that leave what was given at one point: neither broken nor clean.
struct Unchecked {
  std::string queue_manager;
  std::string object;
  std::string type;
  std::string reason;
  Place place;
};

struct Report {
  std::vector<const Site*> sites;
  std::vector<Finding> findings;  // By rule, queue manager and object.
  std::vector<Unchecked> unchecked;
  size_t accepted = 0;                      // Findings that the baseline took out.
  std::vector<std::string> stale_baseline;  // Its entries that matched nothing.

  size_t count(Level level) const;
  bool reaches(Level level) const;
  // The rules that could not run on every queue manager.
  std::vector<std::string_view> rules_needing_live() const;
};

}  // namespace tenace::audit
