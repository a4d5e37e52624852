#include "server/runtime/census.h"

#include <algorithm>
#include <map>

#include "engine/engine.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

constexpr size_t kMaxCensusFileBytes = size_t{64} << 20;
constexpr size_t kMaxQueuesNamedInLoss = 10;

uint64_t count_in(const Json& json) { return std::max<int64_t>(json.integer(), 0); }

struct RestartCount {
  uint64_t persistent = 0, kept = 0, purged = 0;
};

std::string describe_restart_count(const RestartCount& count, bool exact) {
  std::string text = count_of(count.persistent, "persistent message") + " recovered";
  if (count.kept > 0)
    text += ", " + count_of(count.kept, "non-persistent message") + " kept by NPMCLASS(HIGH)";
  if (count.purged > 0) {
    text += ", " + count_of(count.purged, "non-persistent message") + " purged";
    if (!exact) text += " (last known count)";
  }
  return text + ".";
}

}  // namespace

Census Census::without_empty_queues() const {
  Census rest = *this;
  std::erase_if(rest.queues, [](const QueueCount& queue) { return queue.empty(); });
  return rest;
}

uint64_t Census::lost_by_crash() const {
  uint64_t total = 0;
  for (const QueueCount& queue : queues) total += queue.lost_by_crash();
  return total;
}

uint64_t Census::lost_by_clean_stop() const {
  uint64_t total = 0;
  for (const QueueCount& queue : queues) total += queue.lost_by_clean_stop();
  return total;
}

bool CensusTaker::count(size_t most, const std::function<bool(const std::string&)>& wanted) {
  const std::vector<QueueStatus> statuses = engine_.queue_statuses(which_, last_name_, most);
  for (const QueueStatus& status : statuses) {
    if (wanted && !wanted(status.name)) continue;
    const Object* definition = engine_.catalog().find(ObjectType::kQueue, status.name);
    const bool high =
        !replicated_ && definition != nullptr && definition->number(MQIA_NPM_CLASS) == MQNPM_CLASS_HIGH;
    // Every start puts an event there. Reporting its loss each time would bury the losses that matter.
    const uint64_t non_persistent = status.name == kQueueManagerEventQueue ? 0 : status.non_persistent_depth;
    census_.queues.push_back({status.name, status.persistent_depth, non_persistent,
                              status.non_persistent_held, high && !status.temporary, status.temporary,
                              status.non_persistent_in_doubt});
  }
  if (!statuses.empty()) last_name_ = statuses.back().name;
  return statuses.size() == most;
}

Json census_to_json(const Census& census) {
  Json queues = Json::array();
  for (const QueueCount& queue : census.queues) {
    queues.push(Json::object({{"name", queue.name},
                              {"persistent", queue.persistent},
                              {"non_persistent", queue.non_persistent},
                              {"non_persistent_held", queue.held},
                              {"non_persistent_in_doubt", queue.in_doubt},
                              {"kept_by_clean_stop", queue.kept},
                              {"temporary", queue.temporary}}));
  }
  Json json = Json::object({{"time_ms", census.wall_ms},
                            {"exact", census.exact},
                            {"lost_by_clean_stop", census.lost_by_clean_stop()},
                            {"lost_by_crash", census.lost_by_crash()}});
  json.set("queues", std::move(queues));
  return json;
}

Census census_from_json(const Json& json) {
  Census census{static_cast<int64_t>(count_in(json["time_ms"])), json["exact"].boolean(), {}};
  for (const Json& queue : json["queues"].items()) {
    census.queues.push_back({queue["name"].text(), count_in(queue["persistent"]),
                             count_in(queue["non_persistent"]), count_in(queue["non_persistent_held"]),
                             queue["kept_by_clean_stop"].boolean(), queue["temporary"].boolean(),
                             count_in(queue["non_persistent_in_doubt"])});
  }
  return census;
}

void save_census(const Census& census, const std::string& path) {
  // If this fails the older counts stay, and they carry their own time.
  (void)replace_plain_file(path, census_to_json(census.without_empty_queues()).dump() + "\n", Sync::kNo);
}

std::optional<Census> load_census(const std::string& path) {
  const Result<std::string> text = read_plain_file(path, kMaxCensusFileBytes);
  if (!text.ok()) return std::nullopt;
  const Result<Json> json = Json::parse(*text);
  if (!json.ok() || (*json)["time_ms"].is_null()) return std::nullopt;
  return census_from_json(*json);
}

std::string count_of(uint64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string describe_age(int64_t seconds) {
  constexpr int64_t kMinute = 60, kHour = 60 * kMinute, kDay = 24 * kHour;
  return seconds < 2 * kMinute ? count_of(seconds, "second")
         : seconds < 2 * kHour ? count_of(seconds / kMinute, "minute")
         : seconds < 2 * kDay  ? count_of(seconds / kHour, "hour")
                               : count_of(seconds / kDay, "day");
}

std::string describe_moment(int64_t wall_ms, int64_t now_wall_ms) {
  const std::string age = describe_age(std::max<int64_t>(now_wall_ms - wall_ms, 0) / 1000);
  return "at " + format_utc(wall_ms, "%Y-%m-%dT%H:%M:%SZ") + ", " + age + " ago";
}

std::string describe_coming_loss(const Census& census, bool clean_stop) {
  const uint64_t total = clean_stop ? census.lost_by_clean_stop() : census.lost_by_crash();
  std::string text = "This stop drops " + count_of(total, "non-persistent message");
  size_t losers = 0;
  for (const QueueCount& queue : census.queues) {
    const uint64_t lost = clean_stop ? queue.lost_by_clean_stop() : queue.lost_by_crash();
    if (lost == 0 || ++losers > kMaxQueuesNamedInLoss) continue;
    text += (losers == 1 ? ": " : ", ") + std::to_string(lost) + " on " + queue.name;
  }
  if (losers > kMaxQueuesNamedInLoss) {
    text += ", the rest on " + count_of(losers - kMaxQueuesNamedInLoss, "other queue");
  }
  if (const uint64_t kept = census.lost_by_crash() - total; kept > 0) {
    text += ". NPMCLASS(HIGH) keeps " + std::to_string(kept);
  }
  return text + ".";
}

std::vector<ReportLine> restart_report(const std::vector<RecoveredQueue>& recovered,
                                       const std::optional<Census>& last, bool crashed, int64_t now_wall_ms) {
  std::map<std::string, RestartCount> counts;
  for (const RecoveredQueue& queue : recovered)
    counts[queue.name] = {queue.persistent, queue.kept_non_persistent};
  for (size_t i = 0; last && i < last->queues.size(); ++i) {
    const uint64_t before = last->queues[i].lost_by_crash();
    RestartCount& count = counts[last->queues[i].name];
    count.purged = before - std::min(before, count.kept);
  }

  std::vector<ReportLine> lines;
  const bool exact = last && last->exact;
  if (last && !exact) {
    lines.push_back(
        {true, "TEN5002",
         "The last run ended unexpectedly, so any non-persistent messages are gone. The last known "
         "counts were taken " +
             describe_moment(last->wall_ms, now_wall_ms) + "."});
  } else if (!last && crashed) {
    lines.push_back({true, "TEN5002",
                     "The last run ended unexpectedly, so any non-persistent messages are gone. It left no "
                     "count of them."});
  }
  RestartCount total;
  for (const auto& [name, count] : counts) {
    if (count.persistent + count.kept + count.purged == 0) continue;
    lines.push_back(
        {count.purged > 0, "TEN5003", "Queue " + name + ": " + describe_restart_count(count, exact)});
    total = {total.persistent + count.persistent, total.kept + count.kept, total.purged + count.purged};
  }
  lines.push_back({false, "TEN5004", "In all: " + describe_restart_count(total, exact)});
  if (total.purged > 0) {
    lines.push_back(
        {false, "TEN5005",
         "A restart purges messages that were put as non-persistent. To keep them, put them with "
         "MQPER_PERSISTENT, or set DEFPSIST(YES) on the definition that 'tenace explain' names."});
  }
  return lines;
}

std::optional<ReportLine> report_doubts(const Engine& engine, int64_t now_wall_ms) {
  uint64_t count = 0;
  int64_t oldest_ms = INT64_MAX;
  for (const BranchStatus& branch : engine.branches(WhichBranches::kPrepared)) {
    if (branch.state != BranchState::kPrepared) continue;
    ++count;
    oldest_ms = std::min(oldest_ms, branch.prepared_wall_ms);
  }
  if (count == 0) return std::nullopt;
  return ReportLine{true, "TEN5015",
                    "In doubt: " + count_of(count, "XA transaction") + ", the oldest prepared " +
                        describe_moment(oldest_ms, now_wall_ms) + ". dspmqtrn -q shows what they hold."};
}

}  // namespace tenace
