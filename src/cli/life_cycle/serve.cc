// `tenace serve` and strmqm, which is the same, detached.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/life_cycle/detached_start.h"
#include "cli/life_cycle/service_options.h"
#include "cli/support/control_support.h"
#include "server/node/qm_ini.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

// A detached queue manager writes strmqm's exit code here, as one byte, when it is ready. The pipe just
// closes if it fails.
constexpr int kReadyDescriptor = kHandedDescriptor;

void hand_back_to_strmqm(const std::string& news, char exit_code) {
  print_line(news);
  silence_all_output();
  (void)!write(kReadyDescriptor, &exit_code, 1);  // It runs on, even if strmqm was killed meanwhile.
  close(kReadyDescriptor);
}

// An instance of a group starts as a replica, and strmqm is gone by the time that it becomes active.
void report_to_strmqm(ServeOptions& options, const std::string& name) {
  const auto joined = std::make_shared<bool>(false);
  options.on_joined = [=] {
    *joined = true;
    hand_back_to_strmqm("AMQ8003I: " + queue_manager_title(name) +
                            " started as a replica. 'dspmq -o nativeha -x' shows which instance is active.",
                        kExitStartedAsReplica);
  };
  options.on_ready = [=](const std::vector<ReportLine>& report) {
    if (*joined) return;
    for (const ReportLine& line : report)
      print_line(line.id + (line.warning ? "W: " : "I: ") + printable(line.text));
    hand_back_to_strmqm("AMQ8003I: " + queue_manager_title(name) + " started.", 0);
  };
}

int restore_defaults(const QueueManagerPaths& paths) {
  const Result<size_t> count = restore_default_objects(paths);
  if (!count.ok()) return report_control_error(count.error());
  print_line("AMQ8048I: Default objects statistics : " + std::to_string(*count) +
             " created or replaced. 0 failed.");
  return 0;
}

}  // namespace

int start_detached(const QueueManagerPaths& paths, const std::vector<std::string>& options,
                   const std::string& output) {
  std::vector<std::string> words = {"tenace", "serve", "--detached"};
  words.insert(words.end(), options.begin(), options.end());
  words.push_back(paths.name);
  setenv("TENACE_HOME", home_folder().c_str(), 1);  // Absolute, because the folder changes.
  std::signal(SIGCHLD, SIG_DFL);
  int ready[2];
  if (pipe2(ready, O_CLOEXEC) != 0) return report_control_error(path_error("create", "a pipe"));
  const Result<pid_t> pid = spawn_detached({.path = own_program_path(),
                                            .words = std::move(words),
                                            .output = output,
                                            .handed_descriptor = ready[1]});
  close(ready[1]);
  char byte = 0;
  const bool started = pid.ok() && read(ready[0], &byte, 1) == 1;
  close(ready[0]);
  if (started) return byte;
  if (!pid.ok()) return report_control_error(pid.error());

  int status = 0;
  waitpid(*pid, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) != 0) return WEXITSTATUS(status);  // It has said why.
  return report_control_error(
      {MQRC_UNEXPECTED_ERROR, "The queue manager ended while it was starting; see " + paths.error_log()});
}

int run_serve(Arguments& arguments) {
  std::string name;
  ServeOptions options;
  bool no_services = false;
  arguments.positional("QMGR", name, "The queue manager; without it, the default one");
  const BodyCacheOption body_cache(arguments);
  ServiceOptions services(arguments, "off");
  arguments.flag("--no-services", no_services, "Start no listener or channel");
  arguments.flag("--allow-services", options.allow_services, kAllowServicesHelp);
  arguments.flag("--detached", options.detached, "For strmqm: report readiness on descriptor 3");
  arguments.footer("SIGTERM or Ctrl-C stops it cleanly. The error log is copied to standard error.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (const auto exit_code = body_cache.apply_to(options)) return *exit_code;
  if (const auto exit_code = services.apply_to(options)) return *exit_code;
  if (options.detached && fcntl(kReadyDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
    return arguments.reject("--detached is for strmqm; run that instead");
  }
  const Located found = locate_queue_manager(name);
  if (!found.paths) return found.exit_code;

  options.start_services = !no_services;
  if (options.detached) report_to_strmqm(options, found.paths->name);
  if (options.detached && chdir("/") != 0) return report_control_error(path_error("enter", "/"));
  return serve_and_report(*found.paths, options);
}

int run_strmqm(Arguments& arguments) {
  std::string name;
  ServeOptions checked;
  bool defaults = false, no_services = false, standby = false, quiet = false;
  arguments.positional("NAME", name, "The queue manager; without it, the default one");
  arguments.flag("-c", defaults, "Define the SYSTEM objects afresh, and leave it stopped");
  arguments.flag("-ns", no_services, "Start no listener or channel");
  arguments.flag("--allow-services", checked.allow_services, kAllowServicesHelp);
  arguments.flag("-x", standby, "No effect: there are no standby instances");
  bool for_backup = false;
  arguments.flag("-a,-r", for_backup, "No effect, and it stays stopped: a restored backup is ready as it is");
  arguments.flag("-z", quiet, "Print nothing");
  const BodyCacheOption body_cache(arguments);
  arguments.footer(
      "Returns when the queue manager is ready. Exits with 0 when started, 5 if it is running,\n"
      "16 if it does not exist, 49 if it is stopping, 71 if it cannot start, 94 if it started as a replica.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (const auto exit_code = body_cache.apply_to(checked)) return *exit_code;
  if (quiet) silence_all_output();
  const Located found = locate_queue_manager(name);
  if (!found.paths) return found.exit_code;
  if (defaults) return restore_defaults(*found.paths);
  if (for_backup) {
    print_line(
        "TEN5001W: -a and -r have no effect: a queue manager from 'tenace restore' is ready to start.");
    return 0;
  }
  if (standby && configured_instance(*found.paths).empty())
    print_error("TEN5001W: -x has no effect: Tenace has no standby instances.");

  std::vector<std::string> words;
  if (no_services) words.emplace_back("--no-services");
  if (checked.allow_services) words.emplace_back("--allow-services");
  if (body_cache.text()) words.push_back("--body-cache=" + *body_cache.text());
  return start_detached(*found.paths, words);
}

}  // namespace tenace
