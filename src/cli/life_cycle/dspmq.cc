#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "server/node/qm_ini.h"
#include "server/node/status_socket.h"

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
  std::string field(std::string_view title, std::string_view value) const {
    return std::string(title) + "(" + (untranslated ? to_upper(value) : std::string(value)) + ") ";
  }
  std::string yes_no(std::string_view title, bool yes) const { return field(title, yes ? "yes" : "no"); }
};

bool is_active_state(const std::string& state) {
  return !state.starts_with("Ended") && state != "Status not available";
}

// That of the running instance, or else what qm.ini says. None for a lone queue manager.
std::optional<GroupStatus> known_group(const QueueManagerPaths& paths) {
  if (const Result<GroupStatus> live = fetch_group_status(paths); live.ok()) return *live;
  GroupStatus group{configured_instance(paths)};
  if (group.instance.empty()) return std::nullopt;
  if (const Result<QmIni> ini = read_qm_ini(paths); ini.ok() && ini->group) {
    for (const MemberSettings& member : ini->group->members)
      group.instances.push_back({member.name, member.address.text()});
  }
  return group;
}

std::string group_fields(const GroupStatus& group, const DisplayFlags& flags) {
  return flags.field("ROLE", role_name(group.own().role)) + "INSTANCE(" + printable(group.instance) + ") " +
         flags.yes_no("INSYNC", group.own().in_sync) + "QUORUM(" + std::to_string(group.in_sync_count()) +
         "/" + std::to_string(group.instances.size()) + ") " +
         flags.field("GRPLSN", format_log_position(group.committed)) + "GRPNAME() " +
         flags.field("GRPROLE", "Not configured");
}

void print_group_instance(const InstanceStatus& one, const DisplayFlags& flags) {
  const auto time = [&](const char* title, int64_t wall_ms, const char* format) {
    return flags.field(title, wall_ms == 0 ? "" : format_utc(wall_ms, format));
  };
  print_line(unpadded(
      " INSTANCE(" + printable(one.name) + ") " + flags.field("ROLE", role_name(one.role)) + "REPLADDR(" +
      printable(one.address.substr(0, one.address.find('('))) + ") " +
      flags.yes_no("CONNACTV", one.linked_to_active) + flags.yes_no("INSYNC", one.in_sync) +
      flags.field("BACKLOG", one.backlog_bytes < 0 ? "Unknown" : std::to_string(one.backlog_kib())) +
      flags.yes_no("CONNINST", one.linked) + flags.field("ACKLSN", format_log_position(one.acknowledged)) +
      flags.field("HASTATUS", instance_state_name(one.state)) +
      time("SYNCTIME", one.in_sync_wall_ms, "%Y-%m-%dT%H:%M:%SZ") +
      time("ALTDATE", one.updated_wall_ms, "%Y-%m-%d") + time("ALTTIME", one.updated_wall_ms, "%H.%M.%S")));
}

void print_queue_manager(const QueueManagerPaths& paths, const std::string& state,
                         const DisplayFlags& flags) {
  std::string line = "QMNAME(" + paths.name + ")";
  line.resize(kStatusColumn, ' ');
  if (flags.outputs.empty() || flags.status || flags.shows("status")) line += flags.field("STATUS", state);
  if (flags.shows("default")) line += flags.yes_no("DEFAULT", default_queue_manager() == paths.name);
  if (flags.shows("standby")) {
    line += flags.field("STANDBY", is_active_state(state) ? "Not permitted" : "Not applicable");
  }
  if (flags.shows("installation")) {
    line +=
        "INSTNAME(Tenace) INSTPATH(" + printable(installation_folder()) + ") INSTVER(" TENACE_VERSION ") ";
  }
  if (flags.shows("ha")) line += "HA() ";
  if (flags.shows("dr")) line += "DRROLE() ";
  const std::optional<GroupStatus> group = flags.shows("nativeha") ? known_group(paths) : std::nullopt;
  if (flags.shows("nativeha"))
    line += group ? group_fields(*group, flags) : flags.field("ROLE", "Not configured");
  print_line(unpadded(line));

  if (!flags.instances || !is_active_state(state)) return;
  if (group) {
    for (const InstanceStatus& one : group->instances) print_group_instance(one, flags);
    return;
  }
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  print_line(unpadded("    INSTANCE(" + printable(host) + ") " +
                      flags.field("MODE", state == "Replica" ? state : "Active")));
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
  arguments.flag("-x", flags.instances,
                 "Show where each is running; with -o nativeha, every instance of its group");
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
    if (!flags.active_only || is_active_state(state)) print_queue_manager(*paths, state, flags);
  }
  return flags.active_only && any_active ? kExitRunning : 0;
}

}  // namespace tenace
