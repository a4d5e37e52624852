#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "mqi/connection/client.h"
#include "server/node/qm_ini.h"
#include "server/node/status_socket.h"
#include "server/runtime/instance_lock.h"

namespace tenace {
namespace {

constexpr unsigned kPreemptiveKillSeconds = 30;
constexpr useconds_t kEndPollMicroseconds = 5000;
constexpr int kExitNoStandbyPermitted = 77;
constexpr int kExitActiveNotEnded = 79;
constexpr int kExitNotStandby = 90;

volatile std::sig_atomic_t overdue_pid = 0;

// A queue manager that does not answer, or does not end, is killed. Its lock then goes, and so every wait
// here ends.
void kill_when_overdue(pid_t pid, unsigned seconds) {
  if (pid <= 0) return;
  overdue_pid = pid;
  std::signal(SIGALRM, [](int) { kill(overdue_pid, SIGKILL); });
  alarm(seconds);
}

// `pid` tells this run from one that a supervisor starts next.
void wait_for_end(const QueueManagerPaths& paths, pid_t pid) {
  for (;; usleep(kEndPollMicroseconds)) {
    const Result<Instance> instance = inspect_instance(paths);
    if (instance.ok() ? !is_active(instance->state) || instance->pid != pid
                      : !Client::connect_for_control(paths.name).ok()) {
      return;
    }
  }
}

struct StopFlags {
  bool controlled = false, wait = false, immediate = false, preemptive = false, reconnect = false;
  int64_t seconds = 0, seconds_to_kill = 0;
};

int stop_queue_manager(const QueueManagerPaths& paths, const StopFlags& flags) {
  Result<Instance> instance = inspect_instance(paths);
  for (; instance.ok() && instance->state == RunState::kStarting && !flags.preemptive;
       instance = inspect_instance(paths)) {
    usleep(kEndPollMicroseconds);
  }
  if (instance.ok() && !is_active(instance->state)) {
    return report_control_error(
        {MQRC_Q_MGR_NOT_AVAILABLE, "Queue manager " + paths.name + " is not running"});
  }
  const pid_t pid = instance.ok() ? instance->pid : 0;
  if (flags.preemptive) kill_when_overdue(pid, kPreemptiveKillSeconds);
  if (flags.seconds_to_kill > 0) kill_when_overdue(pid, flags.seconds_to_kill + kPreemptiveKillSeconds);

  const char* mode = flags.preemptive ? kStopPreemptive : flags.immediate ? kStopImmediate : kStopControlled;
  const int64_t seconds = std::max(flags.seconds, flags.seconds_to_kill);
  // A replica has no door, and no application to wait for.
  const bool replica = instance.ok() && instance->replica;
  const auto loss =
      replica ? Error{MQRC_UNEXPECTED_ERROR, "This replica runs in another container. Run endmqm there"}
              : request_stop(paths.name, {mode, std::to_string(seconds), flags.reconnect ? "reconnect" : ""});
  const bool urgent = flags.immediate || flags.preemptive || replica;
  if (loss.ok()) {
    print_line("TEN5007I: " + printable(*loss));
  } else if (pid > 0 && (urgent || instance->state > RunState::kRunning) &&
             loss.reason() != MQRC_NOT_AUTHORIZED) {
    // Its door is shut or full. A signal still gets through.
    if (urgent) kill(pid, SIGTERM);
  } else {
    return report_control_error(loss.error());
  }

  if (!urgent && !flags.wait && seconds == 0) {
    print_line("Quiesce request accepted. The queue manager ends when its applications have disconnected.");
    return 0;
  }
  print_line("Waiting for queue manager '" + paths.name + "' to end.");
  std::fflush(stdout);
  wait_for_end(paths, pid);
  alarm(0);
  const Result<Instance> after = inspect_instance(paths);
  if (after.ok() && after->state == RunState::kEndedUnexpectedly && overdue_pid == 0) {
    const std::string why = after->failure.empty() ? "; see " + paths.error_log() : ": " + after->failure;
    return report_control_error({MQRC_UNEXPECTED_ERROR, "The stop was not clean" + why});
  }
  print_line("AMQ8004I: " + queue_manager_title(paths.name) + " ended.");
  return 0;
}

// For -s, which ends the active instance, and -x, which ends a replica. An exit code if it must not be ended.
std::optional<int> refuse_group_stop(const QueueManagerPaths& paths, bool switch_over) {
  const auto refuse = [&](const std::string& why, int active_code = kExitActiveNotEnded) {
    print_error("AMQ7276E: " + why);
    return switch_over ? active_code : kExitNotStandby;
  };
  const Result<GroupStatus> group = fetch_group_status(paths);
  if (!group.ok() && configured_instance(paths).empty()) {
    return refuse(
        paths.name + " is not a replicated group, and has no standby instances. Stop it without -s and -x.",
        kExitNoStandbyPermitted);
  }
  if (group.reason() == MQRC_Q_MGR_NOT_AVAILABLE)
    return report_control_error({group.reason(), "Queue manager " + paths.name + " is not running"});
  if (!group.ok()) return report_control_error(group.error());
  const std::string title = "Instance " + group->instance;
  if (switch_over != (group->own().role == MQNHAROLE_ACTIVE)) {
    return refuse(
        title + (switch_over ? " is a replica. End it with -x." : " is the active one. End it with -s."),
        kExitNoStandbyPermitted);
  }
  if (group->can_spare_own() || !group->own().in_sync) return std::nullopt;
  return refuse(title + " was not ended, because too few others are in sync to keep " + paths.name +
                " running. To end it all the same, use -i in place of " + (switch_over ? "-s." : "-x."));
}

}  // namespace

int run_endmqm(Arguments& arguments) {
  std::string name;
  StopFlags flags;
  bool switch_over = false, standby = false, quiet = false;
  arguments.positional("NAME", name, "The queue manager").required();
  arguments.flag("-c", flags.controlled, "Stop once applications have disconnected; return now (default)");
  arguments.flag("-w", flags.wait, "The same, but wait for the end");
  arguments.flag("-i", flags.immediate, "Finish the calls under way, then stop");
  arguments.flag("-p", flags.preemptive, "Stop now; NPMCLASS(HIGH) keeps nothing");
  arguments.option("-t", "SECONDS", flags.seconds, "Wait, and turn to -i after this long")
      .range(1, kMaxStopSeconds);
  arguments.option("-tp", "SECONDS", flags.seconds_to_kill, "As -t, and kill it 30 seconds later")
      .range(1, kMaxStopSeconds)
      .excludes("-t");
  arguments.flag("-r", flags.reconnect, "Let reconnectable clients try again; in a group, stop as -i");
  arguments.flag("-s", switch_over,
                 "End the active instance of a group, as -i -r, and let a replica take over");
  arguments.flag("-x", standby, "End a replica").excludes("-s");
  arguments.flag("-z", quiet, "Print nothing");
  arguments.footer(
      "Says how many non-persistent messages the stop drops. Exits with 0 when ended or ending,\n"
      "16 if the queue manager does not exist, 40 if it is not running. -s and -x exit with 77, 79 or 90 if\n"
      "the instance has the other role, or its group could not run without it.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (flags.controlled + flags.wait + flags.immediate + flags.preemptive > 1) {
    return arguments.reject("give only one of -c, -w, -i and -p");
  }
  if (quiet) silence_all_output();
  if (name.empty()) return arguments.reject("NAME is empty");
  const Located found = locate_queue_manager(name);
  if (!found.paths) return found.exit_code;
  if (switch_over || standby) {
    if (const auto exit_code = refuse_group_stop(*found.paths, switch_over)) return *exit_code;
    flags.reconnect = true;
  }
  // Applications that wait for the next instance would never disconnect from this one.
  if (flags.reconnect && !configured_instance(*found.paths).empty()) flags.immediate = !flags.preemptive;
  return stop_queue_manager(*found.paths, flags);
}

}  // namespace tenace
