#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "group/timeline.h"
#include "replica/replica.h"
#include "support/simulated_disk.h"

namespace tenace::group_sim {

inline constexpr const char* kStoreFolder = "/store";

// What runs on the active member. It is built at promotion, and destroyed at demotion or in a crash.
class Service {
 public:
  virtual ~Service() = default;
  virtual void poll() = 0;
  virtual int64_t next_deadline_ms() const = 0;
};

class Machine;
using ServiceFactory = std::function<std::unique_ptr<Service>(Machine&, DiskStore&)>;

// One member's disk, clock and process. It hosts a replica as the server does, and gives each job of its
// executor a random time.
class Machine final : public Executor, public Clock, public Logger {
 public:
  struct Hooks {
    ServiceFactory serve;
    std::function<void()> on_start;
    std::function<void(bool silently)> on_end;
  };

  Machine(Timeline& timeline, ReplicaLinks& links, ReplicaOptions options, Hooks hooks);
  ~Machine() override { end_process(); }

  const std::string& name() const { return options_.name; }
  SimulatedDisk& disk() { return *disk_; }
  Replica* replica() { return replica_.get(); }  // Null while it is down.
  Service* service() { return service_.get(); }
  // Whether a poll or a job is still to come.
  bool working() const { return poll_due_ || jobs_ > 0; }

  // A fault that is armed on the disk may end it again at once.
  Status start();
  void kill();
  void cut_power();
  // Hands over if it leads, and ends a little later.
  void stop_cleanly();
  // While it is down.
  void replace_disk(std::unique_ptr<SimulatedDisk> disk = std::make_unique<SimulatedDisk>());
  // Ends its service. It serves again if it still leads.
  void demote();

  void pause(int64_t ms);
  void jump_clock(int64_t ms);
  void set_sync_ms(int64_t least, int64_t most) { sync_ms_ = {least, most}; }
  // Otherwise, a store that fails with no fault of the disk's own is a violation.
  void expect_failures(bool expected) { expects_failures_ = expected; }
  bool expects_failures() const { return expects_failures_; }

  // Runs `event` in the process, and a poll after it. It is lost if the process ends first.
  void post(int64_t ms, std::function<void()> event);
  void request_poll();

  void run(Lane lane, std::function<void()> work, std::function<void()> done) override;
  bool read_directly(DirectRead request) override;
  int64_t wall_ms() const override { return timeline_.clock().wall_ms() + jumped_ms_; }
  int64_t steady_ms() const override { return timeline_.now_ms() + jumped_ms_; }

 private:
  struct Job {
    std::function<void()> work;
    std::function<void()> done;
  };
  struct Queue {
    std::deque<Job> jobs;
    size_t worked = 0;
    int64_t answered_ms = 0;
  };

  void start_job(Lane lane);
  void answer_job(Queue& queue);

  void write(Severity severity, std::string_view id, const std::string& line) override;
  void enter(uint64_t life, const std::function<void()>& event);
  void poll();
  void continue_stop();
  void end_process();

  Timeline& timeline_;
  ReplicaLinks& links_;
  ReplicaOptions options_;
  const Hooks hooks_;
  std::unique_ptr<SimulatedDisk> disk_ = std::make_unique<SimulatedDisk>();
  int64_t jumped_ms_ = 0;
  std::pair<int64_t, int64_t> sync_ms_{0, 3};
  bool expects_failures_ = false;

  uint64_t life_ = 0;
  std::unique_ptr<Replica> replica_;
  std::unique_ptr<Service> service_;
  std::array<Queue, kLaneCount> lanes_;
  size_t jobs_ = 0;
  int64_t paused_until_ms_ = 0;
  std::deque<std::function<void()>> put_off_;  // By the pause.
  bool poll_due_ = false;
  int64_t alarm_ms_ = INT64_MAX;
  bool stopping_ = false;
  bool failed_ = false;
};

}  // namespace tenace::group_sim
