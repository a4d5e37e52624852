#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "engine/status.h"

// What a restart would lose, and what one did lose.
namespace tenace {

class Engine;

struct QueueCount {
  std::string name;
  uint64_t persistent = 0;
  uint64_t non_persistent = 0;
  uint64_t held = 0;  // Non-persistent, and got in an open unit of work: not in the depth.
  bool kept = false;  // NPMCLASS(HIGH), on a queue that outlives a restart.
  bool temporary = false;
  uint64_t in_doubt = 0;  // Of `non_persistent` and `held`.

  uint64_t lost_by_crash() const { return non_persistent + held; }
  uint64_t lost_by_clean_stop() const { return kept ? in_doubt : lost_by_crash(); }
  bool empty() const { return persistent + lost_by_crash() == 0; }
  bool operator==(const QueueCount&) const = default;
};

struct Census {
  int64_t wall_ms = 0;
  bool exact = false;  // Taken as the queue manager ended, so nothing changed afterwards.
  std::vector<QueueCount> queues;

  Census without_empty_queues() const;
  uint64_t lost_by_crash() const;
  uint64_t lost_by_clean_stop() const;
};

// Counts the queues by name, a few at a time.
class CensusTaker {
 public:
  // In a `replicated` queue manager NPMCLASS(HIGH) keeps nothing.
  CensusTaker(const Engine& engine, WhichQueues which, int64_t wall_ms, bool replicated)
      : engine_(engine), which_(which), replicated_(replicated), census_{.wall_ms = wall_ms} {}

  // Looks at `most` queues, and counts those that are `wanted`. Returns whether there may be more.
  bool count(size_t most, const std::function<bool(const std::string& queue)>& wanted = {});
  Census take() { return std::move(census_); }

 private:
  const Engine& engine_;
  WhichQueues which_;
  bool replicated_;
  Census census_;
  std::string last_name_;
};

Json census_to_json(const Census& census);
Census census_from_json(const Json& json);

// The file is never synced, so it may be missing, old or cut short after a power cut.
void save_census(const Census& census, const std::string& path);
std::optional<Census> load_census(const std::string& path);

// "1 persistent message", "2 persistent messages".
std::string count_of(uint64_t count, const std::string& noun);
// "5 minutes".
std::string describe_age(int64_t seconds);
// "at 2026-01-31T12:00:00Z, 5 minutes ago".
std::string describe_moment(int64_t wall_ms, int64_t now_wall_ms);

struct ReportLine {
  bool warning;
  std::string id;
  std::string text;
};

// For endmqm and the log.
std::string describe_coming_loss(const Census& census, bool clean_stop);
// A line for each queue that had or has messages, then the totals.
std::vector<ReportLine> restart_report(const std::vector<RecoveredQueue>& recovered,
                                       const std::optional<Census>& last, bool crashed, int64_t now_wall_ms);

// None if no XA branch is in doubt.
std::optional<ReportLine> report_doubts(const Engine& engine, int64_t now_wall_ms);

}  // namespace tenace
