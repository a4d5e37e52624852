#include "web/jobs/jobs.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr size_t kJobIdBytes = 12;
constexpr int64_t kJobSweepMs = 1000;

Json job_json(const std::string& id, const Job& job) {
  return job.report().to_json(job.order()).set("id", id);
}

}  // namespace

Status Jobs::make_room(const std::string& user) {
  size_t running = 0, own = 0;
  for (const auto& [id, entry] : entries_) {
    running += entry.running() ? 1 : 0;
    own += entry.running() && entry.job->user() == user ? 1 : 0;
  }
  if (running >= kMaxRunningJobs || own >= kMaxRunningJobsPerUser) {
    return Error{kOverloaded,
                 fmt::format("At most {} searches and changes of messages run at one time, and {} for "
                             "one user. Wait for one, or cancel it.",
                             kMaxRunningJobs, kMaxRunningJobsPerUser)};
  }
  if (entries_.size() < kMaxKeptJobs) return {};
  entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& each) {
    const Entry& entry = each.second;
    return std::tuple(entry.running() || !entry.listeners.empty(), entry.job->order().changes(),
                      entry.asked_ms);
  }));
  return {};
}

Status Jobs::recall_count(const std::string& user, Order& order) {
  const Result<Entry*> found = find(user, order.counted);
  const Job* count = found.ok() ? (*found)->job.get() : nullptr;
  if (count == nullptr || !count->order().keep || count->report().state != JobReport::kDone ||
      count->order().queue != order.queue)
    return bad_request("No such count of this queue is kept. Count the messages again.");
  order.agreed = count->report().tokens;
  order.limit = std::min(order.limit, count->report().done.messages);
  return {};
}

void Jobs::forget_oldest_count(const std::string& user) {
  std::multimap<int64_t, std::string> own;
  for (const auto& [id, entry] : entries_) {
    if (entry.job->order().keep && entry.is_kept() && entry.listeners.empty() && entry.job->user() == user)
      own.emplace(entry.asked_ms, id);
  }
  if (own.size() >= kMaxKeptCountsPerUser) entries_.erase(own.begin()->second);
}

Result<std::string> Jobs::start(const Principal& principal, Order order) {
  if (!order.counted.empty()) TENACE_TRY(recall_count(principal.user, order));
  if (order.keep) forget_oldest_count(principal.user);
  TENACE_TRY(make_room(principal.user));
  std::string id = to_hex(random_.bytes(kJobIdBytes));
  // The answer may drop the job, so it waits for the job's call to return.
  auto job = std::make_shared<Job>(manager_, principal, std::move(order), [this, id] {
    entries_.at(id).answer->start(0, [this, id] { answer(id); });
  });
  TENACE_TRY(job->start());
  if (entries_.empty()) sweep_->start(kJobSweepMs, [this] { sweep(); });
  entries_[id] = {std::move(job), manager_.alarms.make_alarm(), {}, manager_.clock.steady_ms()};
  return id;
}

Result<Jobs::Entry*> Jobs::find(const std::string& user, const std::string& id) {
  const auto found = entries_.find(id);
  if (found != entries_.end() && found->second.job->user() == user) return &found->second;
  return Error{
      kNoSuchResource,
      "There is no such job. A restart ends each, and leaves every message in one place or the other."};
}

Status Jobs::await(const std::string& user, const std::string& id, Listener listener) {
  TENACE_ASSIGN(Entry* const entry, find(user, id));
  entry->asked_ms = manager_.clock.steady_ms();
  if (entry->listeners.empty())
    entry->answer->start(entry->running() ? kJobAnswerMs : 0, [this, id] { answer(id); });
  entry->listeners.push_back(std::move(listener));
  return {};
}

void Jobs::answer(const std::string& id) {
  const auto found = entries_.find(id);
  Entry& entry = found->second;
  const std::vector<Listener> listeners = std::exchange(entry.listeners, {});
  if (listeners.empty()) return;
  const Json report = job_json(id, *entry.job);
  if (!entry.running() && !entry.is_kept()) entries_.erase(found);
  for (const Listener& listener : listeners) listener(report);
}

Status Jobs::cancel(const std::string& user, const std::string& id) {
  TENACE_ASSIGN(Entry* const entry, find(user, id));
  entry->job->cancel();
  return {};
}

Json Jobs::changes_under_way(const std::string& user) const {
  Json reports = Json::array();
  for (const auto& [id, entry] : entries_) {
    if (entry.running() && entry.job->order().changes() && entry.job->user() == user)
      reports.push(job_json(id, *entry.job));
  }
  return reports;
}

void Jobs::sweep() {
  const int64_t now_ms = manager_.clock.steady_ms();
  for (auto each = entries_.begin(); each != entries_.end();) {
    Entry& entry = each->second;
    if (entry.is_kept() && entry.running()) entry.asked_ms = now_ms;
    const bool forgotten = now_ms - entry.asked_ms > (entry.is_kept() ? kJobReportLifeMs : kJobPatienceMs);
    each = forgotten && entry.listeners.empty() ? entries_.erase(each) : std::next(each);
  }
  if (!entries_.empty()) sweep_->start(kJobSweepMs, [this] { sweep(); });
}

void Jobs::cancel_all() {
  for (auto& [id, entry] : entries_) entry.job->cancel();
}

bool Jobs::idle() const {
  return std::ranges::none_of(entries_, [](const auto& each) { return each.second.running(); });
}

}  // namespace tenace::web
