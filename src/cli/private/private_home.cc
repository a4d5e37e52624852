#include "cli/private/private_home.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <list>

#include <climits>

#include "base/clock.h"
#include "base/environment.h"
#include "base/file_system.h"
#include "base/text.h"
#include "cli/support/output.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

constexpr std::string_view kPrivateHomePrefix = "tenace-run-";
// It is written once the folder is locked, so an unlocked folder that has it is abandoned.
constexpr char kPrivateHomeMark[] = "/private";
constexpr useconds_t kLockPollMicroseconds = 1000;
constexpr int64_t kGraceMs = 2000;

// Invalid unless it is this user's own folder.
SocketHandle open_own_folder(const std::string& path) {
  SocketHandle folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  return fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() ? std::move(folder) : SocketHandle();
}

// Those of this user that were started with the variable set to this home.
std::vector<pid_t> processes_of(const std::string& path) {
  const std::string mark = std::string(kPrivateRunVariable) + "=" + path;
  const Result<std::vector<std::string>> names = posix_file_system().list("/proc");
  std::vector<pid_t> found;
  for (const std::string& name : names.ok() ? *names : std::vector<std::string>()) {
    const std::optional<int64_t> pid = parse_integer(name);
    std::ifstream variables;
    if (pid) variables.open("/proc/" + name + "/environ");
    for (std::string variable; std::getline(variables, variable, '\0');) {
      if (variable == mark) found.push_back(static_cast<pid_t>(*pid));
    }
  }
  return found;
}

// SIGTERM comes first, so that a `tenace run` among them can clean up too.
void end_processes_of(const std::string& path) {
  std::vector<pid_t> left = processes_of(path);
  for (const pid_t pid : left) kill(pid, SIGTERM);
  const int64_t start_ms = system_clock().steady_ms();
  for (int64_t waited_ms = 0; !left.empty() && waited_ms < 2 * kGraceMs; left = processes_of(path)) {
    waited_ms = system_clock().steady_ms() - start_ms;
    for (const pid_t pid : waited_ms < kGraceMs ? std::vector<pid_t>() : left) kill(pid, SIGKILL);
    usleep(kLockPollMicroseconds);
  }
}

// It holds each lock until the files are gone, so that nothing starts meanwhile.
Status destroy_home(const std::string& path) {
  setenv("TENACE_HOME", path.c_str(), 1);
  std::list<InstanceLock> locks;
  const Result<std::vector<std::string>> names = queue_manager_names();
  for (const std::string& name : names.ok() ? *names : std::vector<std::string>()) {
    TENACE_ASSIGN(const QueueManagerPaths paths, queue_manager_paths(name));
    for (;; usleep(kLockPollMicroseconds)) {
      TENACE_TRY(end_queue_manager(paths, SIGKILL));
      Result<InstanceLock> lock = InstanceLock::acquire(paths);
      if (lock.ok()) locks.push_back(std::move(*lock));
      if (lock.reason() != MQRC_OBJECT_IN_USE) break;
    }
  }
  end_processes_of(path);
  return remove_tree(path);
}

void destroy_abandoned_homes(const std::string& parent) {
  const Result<std::vector<std::string>> names = posix_file_system().list(parent);
  for (const std::string& name : names.ok() ? *names : std::vector<std::string>()) {
    if (!name.starts_with(kPrivateHomePrefix)) continue;
    const std::string path = parent + "/" + name;
    const SocketHandle folder = open_own_folder(path);
    if (access((path + kPrivateHomeMark).c_str(), F_OK) == 0 && flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      static_cast<void>(destroy_home(path));
  }
}

// It makes the folder itself, so that there is no moment at which nobody would remove it.
Status be_janitor(const std::string& parent, const SocketHandle& lifeline) {
  std::string path = parent + "/" + std::string(kPrivateHomePrefix) + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return path_error("make a folder in", parent);
  const SocketHandle folder = open_own_folder(path);
  flock(folder.get(), LOCK_EX);
  Status marked = replace_plain_file(path + kPrivateHomeMark, "", Sync::kNo);
  if (marked.ok()) {
    send(lifeline.get(), path.data(), path.size(), MSG_NOSIGNAL);
    destroy_abandoned_homes(parent);
    for (char byte = 0; recv(lifeline.get(), &byte, 1, 0) > 0;) continue;
  }
  TENACE_TRY(destroy_home(path));
  return marked;
}

}  // namespace

Result<PrivateHome> PrivateHome::create() {
  const std::string given = environment("TMPDIR");
  std::error_code ignored;
  const std::string parent = std::filesystem::absolute(given.empty() ? "/tmp" : given, ignored);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return path_error("create", "a socket");
  SocketHandle ours(ends[0]), theirs(ends[1]);
  const pid_t janitor = fork();
  if (janitor < 0) return path_error("start", "a process");
  if (janitor == 0) {
    ours = SocketHandle();
    // It must outlive a signal to the whole group, and one to every process of this name.
    setsid();
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    const Status status = be_janitor(parent, theirs);
    if (!status.ok()) print_error("tenace run: " + status.error().text);
    _exit(0);
  }
  theirs = SocketHandle();
  PrivateHome home(std::move(ours), janitor);
  std::string path(PATH_MAX, '\0');
  path.resize(std::max<ssize_t>(recv(home.lifeline_.get(), path.data(), path.size(), 0), 0));
  if (path.empty()) return Error{MQRC_RESOURCE_PROBLEM, "Set TMPDIR to a folder that you can write to."};
  setenv("TENACE_HOME", path.c_str(), 1);
  setenv(kPrivateRunVariable, path.c_str(), 1);
  return home;
}

PrivateHome::PrivateHome(PrivateHome&& other) noexcept
    : lifeline_(std::move(other.lifeline_)), janitor_(std::exchange(other.janitor_, 0)) {}

PrivateHome::~PrivateHome() {
  const pid_t janitor = janitor_;
  let_go();
  if (janitor > 0) waitpid(janitor, nullptr, 0);
}

void PrivateHome::let_go() {
  lifeline_ = SocketHandle();
  janitor_ = 0;
}

Status end_queue_manager(const QueueManagerPaths& paths, int signal) {
  TENACE_ASSIGN(const Instance running, inspect_instance(paths));
  if (running.pid <= 0 || !is_active(running.state)) return {};
  kill(running.pid, signal);
  for (;; usleep(kLockPollMicroseconds)) {
    TENACE_ASSIGN(const Instance now, inspect_instance(paths));
    if (now.pid != running.pid) return {};
  }
}

}  // namespace tenace
