#include <unistd.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/support/control_support.h"

namespace tenace {
namespace {

constexpr size_t kStatusColumn = 58;

struct DisplayFlags {
  std::vector<std::string> outputs;
  bool status = false, instances = false, untranslated = false, active_only = false;

  bool shows(const std::string& output) const {
    return std::any_of(outputs.begin(), outputs.end(), [&](const std::string& given) {
      return given == output || (given == "all" && output != "ha" && output != "dr");
    });
  }
};

bool is_active_state(const std::string& state) {
  return !state.starts_with("Ended") && state != "Status not available";
}

void print_queue_manager(const std::string& name, const std::string& state, const DisplayFlags& flags) {
  std::string line = "QMNAME(" + name + ")";
  line.resize(kStatusColumn, ' ');
  const auto field = [&](const std::string& title, const std::string& value) {
    return title + "(" + (flags.untranslated ? to_upper(value) : value) + ") ";
  };
  if (flags.outputs.empty() || flags.status || flags.shows("status")) line += field("STATUS", state);
  if (flags.shows("default")) line += field("DEFAULT", default_queue_manager() == name ? "yes" : "no");
  if (flags.shows("standby")) {
    line += field("STANDBY", is_active_state(state) ? "Not permitted" : "Not applicable");
  }
  if (flags.shows("installation")) {
    line +=
        "INSTNAME(Tenace) INSTPATH(" + printable(installation_folder()) + ") INSTVER(" TENACE_VERSION ") ";
  }
  if (flags.shows("ha")) line += "HA() ";
  if (flags.shows("dr")) line += "DRROLE() ";
  if (flags.shows("nativeha")) line += field("ROLE", "Not configured");
  print_line(unpadded(line));

  if (!flags.instances || !is_active_state(state)) return;
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  print_line(unpadded("    INSTANCE(" + printable(host) + ") " + field("MODE", "Active")));
}

}  // namespace

int run_dspmq(Arguments& arguments) {
  std::optional<std::string> only;
  DisplayFlags flags;
  bool connections = false;
  arguments.option("-m", "NAME", only, "Only this queue manager");
  arguments.flag("-s", flags.status, "Show the status (default)");
  arguments
      .option("-o", "WHAT", flags.outputs, "all, default, installation, status, standby, ha, dr or nativeha")
      .one_of({"all", "default", "installation", "status", "standby", "ha", "dr", "nativeha"});
  arguments.flag("-x", flags.instances, "Show where each is running");
  arguments.flag("-n", flags.untranslated, "Print states in capitals, for scripts");
  arguments.flag("-a", flags.active_only, "Only running ones; exits with 5 if there are any");
  arguments.flag("-c", connections, "No effect: DISPLAY CONN lists connected processes");
  arguments.footer("Exits with 0, or with 72 if the queue manager named by -m does not exist.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (connections) print_error("TEN5001W: -c has no effect. DISPLAY CONN(*) in runmqsc lists connections.");

  const auto names = only ? Result<std::vector<std::string>>({*only}) : queue_manager_names();
  if (!names.ok()) return report_control_error(names.error());
  bool any_active = false;
  for (const std::string& name : *names) {
    const Result<QueueManagerPaths> paths = find_queue_manager(name);
    if (!paths.ok() && !only) continue;  // Deleted a moment ago.
    if (!paths.ok()) {
      print_error("AMQ7048E: " + paths.error().text);
      return kExitBadName;
    }
    const std::string state = describe_state(*paths);
    any_active = any_active || is_active_state(state);
    if (!flags.active_only || is_active_state(state)) print_queue_manager(paths->name, state, flags);
  }
  return flags.active_only && any_active ? kExitRunning : 0;
}

}  // namespace tenace
