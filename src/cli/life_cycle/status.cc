#include "admin/bridge_status.h"
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/life_cycle/doubts.h"
#include "cli/support/control_support.h"
#include "mqi/connection/client.h"
#include "server/node/status_socket.h"

namespace tenace {
namespace {

Result<Json> fetch_live_status(const std::string& name) {
  TENACE_ASSIGN(Client client, Client::connect_for_control(name));
  TENACE_ASSIGN(const ControlAnswer answer, client.control("status"));
  if (answer.reason != MQRC_NONE) return Error{answer.reason, answer.text};
  TENACE_ASSIGN(Json live, Json::parse(answer.text));
  TENACE_ASSIGN(const ControlAnswer told, client.control(admin::kBridgesVerb));
  const Result<Json> bridges = Json::parse(told.text);
  return live.set("bridges", bridges.ok() ? *bridges : Json::array());
}

void print_bridges(const Json& bridges) {
  if (bridges.items().empty()) return;
  std::vector<std::vector<std::string>> rows = {{"BRIDGE", "FROM", "TO", "STATE", "BATCHES", "WAITING"}};
  for (const Json& lane : bridges.items()) {
    rows.push_back({lane["name"].text(), lane["from"].text(), lane["to"].text(),
                    lane["connected"].boolean() ? "connected" : "not connected", lane["batches"].dump(),
                    lane["waiting"].is_null() ? "" : lane["waiting"].dump()});
  }
  print_line();
  print_table(rows);
}

void print_census(const Census& census) {
  std::vector<std::vector<std::string>> rows = {{"QUEUE", "PERSISTENT", "NON-PERSISTENT", ""}};
  for (const QueueCount& queue : census.queues) {
    std::string note = queue.temporary ? "temporary" : queue.kept ? "NPMCLASS(HIGH)" : "";
    const auto add_note = [&](const std::string& text) { note += (note.empty() ? "" : "; ") + text; };
    if (queue.name == kDelayQueue && !queue.empty())
      add_note("delayed: 'tenace browse' shows for where and when");
    if (queue.held > 0) add_note(std::to_string(queue.held) + " more non-persistent in uncommitted gets");
    if (queue.in_doubt > 0) add_note(std::to_string(queue.in_doubt) + " non-persistent in doubt");
    rows.push_back(
        {queue.name, std::to_string(queue.persistent), std::to_string(queue.non_persistent), note});
  }
  print_table(rows);
}

void print_live_status(const Census& census, const Json& live) {
  print_census(census);
  print_line("\nA clean stop would lose " + count_of(census.lost_by_clean_stop(), "message") +
             ". A crash would lose " + count_of(census.lost_by_crash(), "message") + ".");
  print_bridges(live["bridges"]);
  if (live["failed_calls"].items().empty()) return;
  std::vector<std::vector<std::string>> rows = {{"FAILED CALLS", "REASON", ""}};
  for (const Json& failure : live["failed_calls"].items()) {
    rows.push_back({std::to_string(failure["count"].integer()), std::to_string(failure["reason"].integer()),
                    failure["name"].text()});
  }
  print_line();
  print_table(rows);
}

void print_group(const GroupStatus& group) {
  std::vector<std::vector<std::string>> rows = {
      {"INSTANCE", "ROLE", "STATE", "IN SYNC", "ENTRY", "BACKLOG KB", "ADDRESS"}};
  for (const InstanceStatus& one : group.instances) {
    rows.push_back({one.name + (one.name == group.instance ? " (this)" : ""),
                    std::string(role_name(one.role)), std::string(instance_state_name(one.state)),
                    one.in_sync ? "yes" : "no", std::to_string(one.acknowledged),
                    one.backlog_bytes < 0 ? "" : std::to_string(one.backlog_kib()), one.address});
  }
  print_table(rows);
  const std::string needed =
      std::to_string(group.majority()) + " of " + std::to_string(group.instances.size());
  print_line("\nTerm " + std::to_string(group.term) + "; " + count_of(group.elections, "election") +
             " since this instance started. " +
             (group.active().empty() ? "No instance is active."
              : group.in_sync_count() <= group.majority()
                  ? "The loss of one more instance would stop the queue manager."
                  : "A persistent put is synced on " + needed + " before it is acknowledged."));
  if (!group.waiting_for.empty()) print_line("This instance waits: " + printable(group.waiting_for));
}

int show_replica(const std::string& name, const std::string& state, const GroupStatus& group, bool as_json) {
  if (as_json) {
    print_line(
        Json::object({{"qmgr", name}, {"state", state}, {"running", true}, {"group", group_to_json(group)}})
            .dump(2));
  } else {
    print_line(name + ": " + state + ". The active instance has the counts of messages.\n");
    print_group(group);
  }
  return 0;
}

}  // namespace

int run_status(Arguments& arguments) {
  std::string name;
  bool as_json = false, all = false;
  arguments.positional("QMGR", name, "The queue manager; without it, the default one");
  arguments.flag("--all", all, "Include empty SYSTEM queues");
  arguments.flag("--json", as_json, "Print JSON");
  arguments.footer("If it is not running, prints the last known counts and exits with 1.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const Located found = locate_queue_manager(name);
  if (!found.paths) return 1;

  const std::string state = describe_state(*found.paths);
  const Result<GroupStatus> group = fetch_group_status(*found.paths);
  if (group.ok() && group->own().role != MQNHAROLE_ACTIVE)
    return show_replica(found.paths->name, state, *group, as_json);
  const Result<Json> live = fetch_live_status(found.paths->name);
  std::optional<Census> census =
      live.ok() ? census_from_json(*live) : load_census(found.paths->last_status());
  if (!live.ok()) report_control_error(live.error());
  if (!census || live.reason() == MQRC_NOT_AUTHORIZED) return 1;
  std::erase_if(census->queues, [&](const QueueCount& queue) {
    return !all && queue.empty() && queue.name.starts_with("SYSTEM.");
  });

  if (as_json) {
    Json json = Json::object({{"qmgr", found.paths->name}, {"state", state}, {"running", live.ok()}});
    const Json counts = census_to_json(*census);
    for (const auto& [key, value] : counts.members()) json.set(key, value);
    if (live.ok())
      json.set("connections", (*live)["connections"]).set("failed_calls", (*live)["failed_calls"]);
    if (live.ok()) json.set("bridges", (*live)["bridges"]);
    if (group.ok()) json.set("group", group_to_json(*group));
    if (live.ok()) json.set("transactions", (*live)["transactions"]);
    print_line(json.dump(2));
  } else if (live.ok()) {
    print_line(found.paths->name + ": " + state + ", " +
               count_of((*live)["connections"].integer(), "connection") + ".\n");
    if (group.ok()) {
      print_group(*group);
      print_line();
    }
    print_live_status(*census, *live);
    print_doubts((*live)["transactions"]);
  } else {
    print_line(found.paths->name + ": " + state + ". The last known counts were taken " +
               describe_moment(census->wall_ms, system_clock().wall_ms()) + ".\n");
    print_census(*census);
  }
  return live.ok() ? 0 : 1;
}

}  // namespace tenace
