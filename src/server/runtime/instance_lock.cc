#include "server/runtime/instance_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/text.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

// A line for the state, then the failure, padded with blanks.
constexpr size_t kEndRecordBytes = 1024;

struct flock range_for(RunState state) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = static_cast<off_t>(state)};
}

// Well apart from the state's range, or the kernel would merge the two.
struct flock replica_range(short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = 64, .l_len = 1};
}

Instance read_end_record(int descriptor) {
  char record[kEndRecordBytes];
  const ssize_t length = pread(descriptor, record, sizeof record, 0);
  if (length == 0) return {RunState::kEndedImmediately};  // Never started: IBM MQ says the same.
  const std::string_view text(record, length > 0 ? static_cast<size_t>(length) : 0);
  const std::string_view first_line = text.substr(0, text.find('\n'));
  for (RunState state :
       {RunState::kEndedNormally, RunState::kEndedImmediately, RunState::kEndedPreemptively}) {
    if (trim(first_line) == state_name(state)) return {state};
  }
  return {.state = RunState::kEndedUnexpectedly,
          .failure = std::string(trim(text.substr(first_line.size())))};
}

Instance instance_behind(int descriptor) {
  struct flock holder = range_for(RunState::kInUseByTool);
  if (fcntl(descriptor, F_GETLK, &holder) != 0 || holder.l_type == F_UNLCK) {
    return read_end_record(descriptor);
  }
  const auto state = static_cast<RunState>(holder.l_len);
  struct flock mark = replica_range(F_WRLCK);
  const bool replica = fcntl(descriptor, F_GETLK, &mark) == 0 && mark.l_type != F_UNLCK;
  return {is_active(state) ? state : read_end_record(descriptor).state, holder.l_pid, replica};
}

}  // namespace

std::string_view state_name(RunState state) {
  switch (state) {
    case RunState::kStarting:
      return "Starting";
    case RunState::kRunning:
      return "Running";
    case RunState::kQuiescing:
      return "Quiescing";
    case RunState::kEndingImmediately:
      return "Ending immediately";
    case RunState::kEndingPreemptively:
      return "Ending pre-emptively";
    case RunState::kEndedNormally:
      return "Ended normally";
    case RunState::kEndedImmediately:
      return "Ended immediately";
    case RunState::kEndedPreemptively:
      return "Ended pre-emptively";
    case RunState::kEndedUnexpectedly:
      return "Ended unexpectedly";
    case RunState::kInUseByTool:
      break;
  }
  return "Status not available";
}

Result<Instance> inspect_instance(const QueueManagerPaths& paths) {
  const int descriptor = open(paths.lock().c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) return Instance{RunState::kEndedImmediately};
  if (descriptor < 0) return path_error("read", paths.lock());
  Instance instance = instance_behind(descriptor);
  close(descriptor);
  return instance;
}

Result<InstanceLock> InstanceLock::acquire(const QueueManagerPaths& paths, RunState state, LockMode mode) {
  const bool shared = mode == LockMode::kShared;
  InstanceLock lock(open(paths.lock().c_str(), (shared ? O_RDONLY : O_RDWR) | O_CREAT | O_CLOEXEC, 0600));
  if (lock.descriptor_ < 0) return path_error("open", paths.lock());
  struct flock range = range_for(state);
  if (shared) range.l_type = F_RDLCK;
  if (fcntl(lock.descriptor_, F_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) return path_error("lock", paths.lock());
    const Instance holder = instance_behind(lock.descriptor_);
    return Error{MQRC_OBJECT_IN_USE,
                 "Queue manager " + paths.name + (is_active(holder.state) ? " is running" : " is in use") +
                     (holder.pid > 0 ? " (process " + std::to_string(holder.pid) + ")" : "")};
  }
  struct stat locked{}, named{};
  if (fstat(lock.descriptor_, &locked) != 0 || stat(paths.lock().c_str(), &named) != 0 ||
      locked.st_ino != named.st_ino) {
    return Error{MQRC_Q_MGR_NAME_ERROR, "Queue manager " + paths.name + " has just been deleted"};
  }
  return lock;
}

InstanceLock::InstanceLock(InstanceLock&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)) {}

InstanceLock::~InstanceLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

void InstanceLock::advance_to(RunState state) {
  struct flock range = range_for(state);
  fcntl(descriptor_, F_SETLK, &range);
}

void InstanceLock::mark_replica(bool replica) {
  struct flock range = replica_range(replica ? F_WRLCK : F_UNLCK);
  fcntl(descriptor_, F_SETLK, &range);
}

RunState InstanceLock::last_end() const { return read_end_record(descriptor_).state; }

void InstanceLock::record_end(RunState state, std::string_view failure) {
  std::string record = std::string(state_name(state)) + '\n' + std::string(failure);
  record.resize(kEndRecordBytes - 1, ' ');
  record += '\n';
  if (pwrite(descriptor_, record.data(), record.size(), 0) > 0) fdatasync(descriptor_);
}

}  // namespace tenace
