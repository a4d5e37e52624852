#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "admin/group_status.h"
#include "base/home.h"
#include "net/event_loop.h"
#include "replica/replica.h"
#include "server/node/group_clock.h"
#include "server/node/last_census.h"
#include "server/node/links.h"
#include "server/runtime/thread_executor.h"

namespace tenace {

class Engine;

// What a process exits with when a write or sync of the log fails.
inline constexpr int kStoreFailureExitCode = 71;

// What lives as long as the process: the loop, the threads, the store and, in a group, the links. The caller
// holds the InstanceLock. If a write or sync of the log fails, the process ends at once.
class Node final : public GroupControl, LinkObserver, ReplicaLinks {
 public:
  struct Options {
    std::optional<GroupSettings> group;  // None for a lone queue manager.
    std::optional<size_t> body_cache_bytes;
  };
  static Result<std::unique_ptr<Node>> open(const QueueManagerPaths& paths, Logger& logger,
                                            Options options = {});
  ~Node() override;

  const QueueManagerPaths& paths() const { return paths_; }
  Logger& logger() { return logger_; }
  EventLoop& loop() { return loop_; }
  Executor& executor() { return executor_; }
  Replica& replica() { return *replica_; }
  // Null for a lone queue manager.
  const GroupControl* group() const { return links_ ? this : nullptr; }
  GroupStatus status() const override;
  // Whether applications can connect here, which is what the role Active tells.
  void set_active(bool active) { active_ = active; }

  // Runs the loop, the replica and, while the replica serves, the engine if there is one. `finished` is asked
  // after each batch of events, and no later than `deadline_ms` says. Not from inside the loop.
  void run_until(Engine* engine, const std::function<bool()>& finished,
                 const std::function<int64_t()>& deadline_ms = {});

  // Between these two the leader may hold the thread for as long as recovering its store takes, and is not
  // deposed for it. The first runs the loop once, so the replica may have stopped serving when it returns.
  void announce_recovery();
  void end_recovery() { pause_group(0); }

  // For the report of the next start or failover, whichever member makes it.
  void publish_census(const Census& census);
  const LastCensus& last_census() const { return last_census_; }

  // A clean stop, once the engine is gone. A leader first hands over, if it can.
  Status close();
  // Ends the worker threads, and saves the last census.
  void halt();

 private:
  Node(const QueueManagerPaths& paths, Logger& logger);
  Status join_group();
  void watch_group();
  void hand_over();
  void send_census(const std::string& member);
  void pause_group(uint32_t duration_ms);

  uint64_t group_id() const override { return replica_->group_id(); }
  void link_up(const std::string& member) override;
  void link_down(const std::string& member) override;
  bool expects_silence() const override { return clock_.stopped(); }
  void receive(const std::string& member, FrameKind kind, std::string_view payload) override;
  void send(const std::string& member, std::string frame) override {
    links_->send(member, FrameKind::kReplica, frame);
  }
  size_t unsent_bytes(const std::string& member) const override { return links_->unsent_bytes(member); }

  const QueueManagerPaths paths_;
  Logger& logger_;
  EventLoop loop_;
  ThreadExecutor executor_{loop_};
  GroupClock clock_{system_clock()};
  std::string pausing_member_;  // The leader that last stopped the clock.
  LastCensus last_census_;
  std::unique_ptr<Links> links_;
  std::unique_ptr<Replica> replica_;
  std::unique_ptr<Acceptor> status_socket_;
  Timer watch_timer_{loop_};
  std::map<std::string, int64_t> in_sync_wall_ms_;
  std::string logged_wait_, last_wait_, last_refusal_;
  bool active_ = false;
};

}  // namespace tenace
