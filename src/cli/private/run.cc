// `tenace run`: a command, against a queue manager of its own.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/private/private_manager.h"
#include "cli/support/control_support.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

// As env and timeout have them.
constexpr int kExitRunFailed = 125;
constexpr int kExitCannotRun = 126;
constexpr int kExitNoSuchCommand = 127;
constexpr int kExitBySignal = 128;

[[noreturn]] void become_command(std::vector<std::string> command, const PrivateManager& manager) {
  manager.set_variables();
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  std::signal(SIGXFSZ, SIG_DFL);
  execvp(argv[0], argv.data());
  const int exit_code = errno == ENOENT ? kExitNoSuchCommand : kExitCannotRun;
  print_error("tenace run: " + path_error("run", command[0]).text);
  _exit(exit_code);
}

[[noreturn]] void tell_and_await_end_of_input(const PrivateManager& manager) {
  Json variables = Json::object();
  for (const auto& [name, value] : manager.variables()) variables.set(name, value);
  print_line(variables.dump());
  if (std::fflush(stdout) != 0) _exit(kExitRunFailed);
  while (std::getchar() != EOF) continue;
  _exit(0);
}

// Its status, as wait() gives it. Signals that are sent to this process are passed on; the terminal's reach
// it by themselves.
Result<int> run_command(const std::vector<std::string>& command, const PrivateManager& manager,
                        PrivateHome& home) {
  sigset_t awaited, before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t parent = getpid(), child = fork();
  if (child < 0) return path_error("start", "a process");
  if (child == 0) {
    home.let_go();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(kExitRunFailed);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (command.empty()) tell_and_await_end_of_input(manager);
    become_command(command, manager);
  }
  for (;;) {
    siginfo_t sent{};
    const int signal = sigwaitinfo(&awaited, &sent);
    // A hang-up goes only to the leader of the session.
    const bool is_ours_alone = sent.si_code != SI_KERNEL || (signal == SIGHUP && getsid(0) == parent);
    if (signal > 0 && signal != SIGCHLD && is_ours_alone) kill(child, signal);
    int status = 0;
    // The first queue manager is a child too, and a crash must not leave it as a zombie.
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child) return status;
    }
  }
}

Result<int> run_privately(const std::string& name, const std::vector<StartScript>& scripts,
                          bool allow_services, const std::vector<std::string>& command) {
  std::signal(SIGCHLD, SIG_DFL);
  TENACE_ASSIGN(PrivateHome home, PrivateHome::create());
  TENACE_ASSIGN(const PrivateManager manager, PrivateManager::start(home, name, scripts, allow_services));
  TENACE_ASSIGN(const int status, run_command(command, manager, home));
  // The log is about to go, and may say why the command failed.
  for (const std::string& error : status == 0 ? std::vector<std::string>() : manager.logged_errors())
    print_error("tenace run: " + name + " logged " + error);
  return status;
}

// A shell stops its script at Ctrl-C only if the signal itself has ended what it was waiting for.
int end_as_command_did(int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  if (WTERMSIG(status) == SIGINT) {
    sigset_t none;
    sigemptyset(&none);
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
    sigprocmask(SIG_SETMASK, &none, nullptr);
  }
  return kExitBySignal + WTERMSIG(status);
}

}  // namespace

int run_run(Arguments& arguments) {
  std::string name = "QM1";
  std::vector<std::string> script_paths, command;
  bool allow_services = false;
  arguments.option("--name", "QMGR", name, "The queue manager's name (default QM1)");
  arguments.option("--mqsc", "FILE", script_paths, "MQSC to apply first: a file, or a folder of *.mqsc");
  arguments.flag("--allow-services", allow_services, kAllowServicesHelp);
  arguments.positional("COMMAND", command, "After --, the command and its arguments");
  arguments.footer(
      "The queue manager has the objects of 'tenace dev', listens on free ports of 127.0.0.1, and is\n"
      "removed when the command ends or this is killed. The command's environment has TENACE_QMGR,\n"
      "TENACE_HOST, TENACE_PORT, TENACE_CHANNEL, TENACE_USER, TENACE_PASSWORD and TENACE_URL, and it may\n"
      "run 'tenace crash' and 'tenace restart'. With no command, the variables are printed as a line of\n"
      "JSON, and the queue manager lasts until standard input ends.\n\n"
      "Examples:\n"
      "  tenace run --mqsc queues.mqsc -- mvn test\n"
      "  tenace run -- sh -c 'tenace put QM1 DEV.QUEUE.1 hello; tenace crash'\n\n"
      "Exit codes: the command's; 2 a mistake in the arguments; 125 the queue manager did not start, or an\n"
      "MQSC command failed; 126 or 127 the command could not be run or found.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (const auto paths = queue_manager_paths(name); !paths.ok()) return arguments.reject(paths.error().text);
  const Result<std::vector<StartScript>> scripts = read_scripts(script_paths);
  if (!scripts.ok()) return arguments.reject(scripts.error().text);
  if (scripts->empty() && !script_paths.empty())
    return arguments.reject(script_paths.front() + " has no file whose name ends in .mqsc");

  const Result<int> status = run_privately(name, *scripts, allow_services, command);
  if (!status.ok()) print_error("tenace run: " + status.error().text);
  return status.ok() ? end_as_command_did(*status) : kExitRunFailed;
}

}  // namespace tenace
