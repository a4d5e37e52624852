#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file_system.h"
#include "base/home.h"
#include "base/result.h"

namespace tenace {

// What a queue manager is doing. While it runs, it only moves down this list.
enum class RunState : uint8_t {
  kInUseByTool = 1,  // Stopped, and held by a command such as dltmqm.
  kStarting,
  kRunning,
  kQuiescing,
  kEndingImmediately,
  kEndingPreemptively,
  kEndedNormally,
  kEndedImmediately,
  kEndedPreemptively,
  kEndedUnexpectedly,
};

// In dspmq's words.
std::string_view state_name(RunState state);
inline bool is_active(RunState state) {
  return state >= RunState::kStarting && state <= RunState::kEndingPreemptively;
}

struct Instance {
  RunState state;
  pid_t pid = 0;         // 0 if it has ended, or runs in another process namespace.
  bool replica = false;  // A member of a group, and not the active one.
  std::string failure;   // Why it ended unexpectedly, if it could tell.

  // In dspmq's words.
  std::string_view status() const {
    return replica && state == RunState::kRunning ? "Replica" : state_name(state);
  }
};

// Never from the process that holds the lock: closing any descriptor of the file would release it. Fails with
// 2035 for a user who is not the owner.
Result<Instance> inspect_instance(const QueueManagerPaths& paths);

// The right to open a queue manager's store, which one process has at a time. The length of the locked range
// is the RunState, so a state cannot outlive its process. The file's text says how the last run ended.
class InstanceLock {
 public:
  // Fails with 2042 if another process has it, and with 2035 for a user who is not the owner.
  // Tools that change nothing can share it, and a shared lock can be had on a read-only disk.
  static Result<InstanceLock> acquire(const QueueManagerPaths& paths, RunState state = RunState::kInUseByTool,
                                      LockMode mode = LockMode::kExclusive);

  InstanceLock(InstanceLock&& other) noexcept;
  InstanceLock& operator=(InstanceLock&&) = delete;
  ~InstanceLock();

  void advance_to(RunState state);
  void mark_replica(bool replica);
  RunState last_end() const;
  // What dspmq shows once the lock is released. It is only a report, so a failure to write is ignored.
  // A run's first record takes the file's one block, so `failure` is kept even when the error log has no
  // room.
  void record_end(RunState state, std::string_view failure = {});

 private:
  explicit InstanceLock(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace tenace
