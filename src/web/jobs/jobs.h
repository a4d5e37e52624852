#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/random.h"
#include "web/jobs/job.h"

namespace tenace::web {

// The jobs of all users. One that changes messages goes on when its client has gone, and its report is kept
// for a while, as is a count that says `keep`. Any other is cancelled when nobody has asked after it for
// kJobPatienceMs.
class Jobs {
 public:
  using Listener = std::function<void(Json report)>;

  Jobs(const admin::QueueManager& manager, Random& random)
      : manager_(manager), random_(random), sweep_(manager.alarms.make_alarm()) {}

  // Gives its id.
  Result<std::string> start(const Principal& principal, Order order);
  // These find only the user's own. `listener` runs once: when the job is over, or after kJobAnswerMs.
  Status await(const std::string& user, const std::string& id, Listener listener);
  Status cancel(const std::string& user, const std::string& id);
  // The reports of those that are changing messages now.
  Json changes_under_way(const std::string& user) const;

  void cancel_all();
  bool idle() const;

 private:
  struct Entry {
    std::shared_ptr<Job> job;
    std::unique_ptr<Alarm> answer;
    std::vector<Listener> listeners;
    int64_t asked_ms = 0;

    bool running() const { return job->report().state == JobReport::kRunning; }
    bool is_kept() const { return job->order().changes() || (job->order().keep && !running()); }
  };

  Result<Entry*> find(const std::string& user, const std::string& id);
  Status make_room(const std::string& user);
  Status recall_count(const std::string& user, Order& order);
  void forget_oldest_count(const std::string& user);
  void answer(const std::string& id);
  void sweep();

  const admin::QueueManager& manager_;
  Random& random_;
  const std::unique_ptr<Alarm> sweep_;  // Runs while there are jobs.
  std::map<std::string, Entry> entries_;
};

}  // namespace tenace::web
