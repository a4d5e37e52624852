// `tenace group dev`: three instances of `tenace dev` on this machine, started again when they die.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "server/node/qm_ini.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

constexpr const char* kTrialInstances[] = {"a", "b", "c"};
constexpr int64_t kTrialRestartMs = 3000;
constexpr timespec kTrialLookInterval{0, 20'000'000};

struct TrialPorts {
  int64_t client = kDefaultPort;
  int64_t replication = kDefaultReplicationPort;
  int64_t http = 9443;
};

class TrialGroup {
 public:
  TrialGroup(const QueueManagerPaths& lone, TrialPorts ports)
      : name_(lone.name),
        folder_(home_folder() + "/groups" + lone.folder.substr(lone.folder.rfind('/'))),
        ports_(ports) {
    for (const char* instance : kTrialInstances) members_.push_back({instance, folder_ + "/" + instance});
  }

  // Until SIGINT, SIGTERM or SIGHUP.
  Status run() {
    sigset_t endings;
    sigemptyset(&endings);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&endings, signal);
    sigprocmask(SIG_BLOCK, &endings, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
    std::signal(SIGPIPE, SIG_IGN);
    Status status;
    do {
      for (size_t i = 0; i < members_.size() && status.ok(); ++i) status = look_after(i);
      std::fflush(stdout);
    } while (status.ok() && sigtimedwait(&endings, nullptr, &kTrialLookInterval) < 0);
    for (const Member& member : members_) {
      if (member.pid > 0) kill(member.pid, SIGTERM);
    }
    while (wait(nullptr) > 0) continue;
    return status;
  }

 private:
  struct Member {
    std::string name, home;
    QueueManagerPaths paths;
    pid_t pid = 0;
    int64_t start_ms = 0;
    bool active = false;

    std::string output() const { return home + "/output"; }
  };

  Status look_after(size_t index) {
    Member& member = members_[index];
    if (member.pid == 0) return system_clock().steady_ms() >= member.start_ms ? start(index) : Status();
    if (int status = 0; waitpid(member.pid, &status, WNOHANG) == member.pid) {
      member.pid = 0;
      member.active = false;
      member.start_ms = system_clock().steady_ms() + kTrialRestartMs;
      if (!introduced_)
        return Error{MQRC_UNEXPECTED_ERROR,
                     "Instance " + member.name + " did not start; see " + member.output()};
      print_line("Instance " + member.name + " has ended. It starts again in 3 seconds.");
      return {};
    }
    const Result<Instance> instance = inspect_instance(member.paths);
    const bool active = instance.ok() && instance->pid == member.pid && instance->status() == "Running";
    return std::exchange(member.active, active) || !active ? Status() : announce(index);
  }

  Status start(size_t index) {
    Member& member = members_[index];
    std::string ini = local_instance_stanza(member.name);
    for (size_t i = 0; i < members_.size(); ++i)
      ini += member_stanza(members_[i].name, {"127.0.0.1", static_cast<uint16_t>(ports_.replication + i)});
    TENACE_TRY(make_folders(member.home));
    TENACE_TRY(replace_plain_file(member.home + "/group.ini", ini, Sync::kNo));
    setenv("TENACE_HOME", member.home.c_str(), 1);
    TENACE_ASSIGN(member.paths, queue_manager_paths(name_));
    if (introduced_) {
      const bool has_store = access(member.paths.store().c_str(), F_OK) == 0;
      print_line("Instance " + member.name +
                 (has_store ? " starts." : " starts with an empty disk, and copies the others."));
    }
    TENACE_ASSIGN(member.pid, spawn_detached({.path = own_program_path(),
                                              .words = {"tenace", "dev", "--ini", member.home + "/group.ini",
                                                        "--port", std::to_string(ports_.client), "--http",
                                                        http_address(index), "--", name_},
                                              .output = member.output(),
                                              .errors = member.output()}));
    return replace_plain_file(member.home + "/pid", std::to_string(member.pid) + "\n", Sync::kNo);
  }

  std::string http_address(size_t index) const {
    return ports_.http == 0 ? "off" : "127.0.0.1:" + std::to_string(ports_.http + index);
  }

  Status announce(size_t index) {
    const Member& member = members_[index];
    const std::string link = folder_ + "/active", draft = link + ".new";
    unlink(draft.c_str());
    if (symlink(member.name.c_str(), draft.c_str()) != 0 || std::rename(draft.c_str(), link.c_str()) != 0)
      return path_error("write", link);
    if (!std::exchange(introduced_, true)) introduce(link);
    print_line("Instance " + member.name + " is active." +
               (ports_.http == 0 ? "" : " Its console is at http://" + http_address(index) + "/"));
    return {};
  }

  void introduce(const std::string& active) const {
    print_line(name_ + " runs as the instances a, b and c. Ctrl-C stops them. In another terminal, try:\n");
    print_line("  export PATH=" + shell_quoted(installation_folder() + "/bin") + ":\"$PATH\"");
    print_line("  export TENACE_HOME=" + shell_quoted(active) +
               "    # a link that follows the active instance");
    print_line("  tenace put " + name_ + " DEV.QUEUE.1 --persistent 'transfer 100'");
    print_line(
        "  disk=$(realpath \"$TENACE_HOME\"); kill -9 \"$(cat \"$disk/pid\")\"; rm -r \"$disk/qmgrs\"; sleep "
        "2");
    print_line("  tenace get " + name_ + " DEV.QUEUE.1");
    print_line("  tenace status " + name_);
    print_line("\nClients connect with MQSERVER='DEV.APP.SVRCONN/TCP/127.0.0.1(" +
               std::to_string(ports_.client) + ")'.\n");
  }

  const std::string name_, folder_;
  const TrialPorts ports_;
  std::vector<Member> members_;
  bool introduced_ = false;
};

}  // namespace

int run_group_dev(Arguments& arguments) {
  std::string name = "QM1";
  TrialPorts ports;
  arguments.positional("QMGR", name, "Its name (default QM1)");
  arguments.option("--port", "PORT", ports.client, "Where the active instance listens (default 1414)")
      .range(1, 65535);
  arguments
      .option("--replication-port", "PORT", ports.replication,
              "The first of three for the links (default 9414)")
      .range(1, 65533);
  arguments
      .option("--http-port", "PORT", ports.http,
              "The first of three for the console (default 9443; 0 for none)")
      .range(0, 65533);
  arguments.footer(
      "Each instance is a 'tenace dev' on loopback, with a home and a file named output under\n"
      "$TENACE_HOME/groups/QMGR. One that ends is started again. MQ_ADMIN_PASSWORD sets the console's "
      "password.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const Result<QueueManagerPaths> paths = queue_manager_paths(name);
  if (!paths.ok()) return arguments.reject(paths.error().text);
  const Status status = TrialGroup(*paths, ports).run();
  return status.ok() ? 0 : report_control_error(status.error());
}

}  // namespace tenace
