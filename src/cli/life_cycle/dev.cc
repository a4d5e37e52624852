// `tenace dev`: a queue manager to try things on, with the objects of IBM's developer image.
#include <cstdio>
#include <filesystem>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_parser.h"
#include "cli/commands.h"
#include "cli/life_cycle/service_options.h"
#include "cli/support/control_support.h"
#include "engine/engine.h"
#include "net/address.h"
#include "net/key_repository.h"
#include "server/node/qm_ini.h"
#include "server/runtime/developer.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/plain_files.h"
#include "server/runtime/start_scripts.h"

namespace tenace {
namespace {

constexpr int64_t kDeveloperPort = 1414;

std::string developer_listener(const std::string& name, const std::string& address, int64_t port) {
  if (port == 0) return "";
  return "DEFINE LISTENER(" + quote_mqsc(name) + ") TRPTYPE(TCP) IPADDR(" + quote_mqsc(address) + ") PORT(" +
         std::to_string(port) + ") CONTROL(MANUAL) REPLACE\n";
}

Status set_up_for_developers(const StartingManager& starting, const DeveloperSettings& settings) {
  TENACE_ASSIGN(const std::vector<MadeUpPassword> made_up, set_up_developer_objects(starting, settings));
  for (const auto& [user, password] : made_up) {
    print_line(
        fmt::format("\nThe password of the user {} is {} (shown only now; MQ_{}_PASSWORD sets another).",
                    user, password, to_upper(user)));
  }
  std::fflush(stdout);
  return {};
}

void warn_of_open_channel(const StartingManager& starting) {
  const std::string warning = developer_channel_warning(starting.manager.engine.catalog());
  if (warning.empty()) return;
  starting.manager.logger.warning("TEN7004", warning);
  print_line("\nWarning: " + warning);
}

// The command that makes `keys` the queue manager's.
Result<std::string> adopt_keys(const std::string& keys, DeveloperSettings& settings) {
  if (keys.empty()) return std::string();
  TENACE_ASSIGN(const TlsContext loaded, KeyRepository().load(keys, ""));
  settings.has_keys = has_own_certificate(loaded);
  std::error_code ignored;
  return "ALTER QMGR CERTLABL(' ') SSLKEYR(" + quote_mqsc(std::filesystem::absolute(keys, ignored).string()) +
         ")\n";
}

bool stops_listener(const std::vector<StartScript>& scripts, const std::string& name) {
  bool stops = false;
  for (const StartScript& script : scripts) {
    admin::for_each_statement(script.text, [&](const admin::Statement& statement) {
      const admin::Command command = admin::parse_mqsc(statement).command;
      stops |=
          command.spec && command.spec->pcf_command == MQCMD_STOP_CHANNEL_LISTENER && command.name == name;
    });
  }
  return stops;
}

// A script may have put a listener of its own in this one's place.
Status start_developer_listener(const StartingManager& starting, const std::string& name) {
  const Object* listener = starting.manager.engine.catalog().find(ObjectType::kListener, name);
  if (listener == nullptr || std::ranges::count(starting.manager.controls.listeners->statuses(),
                                                listener->number(MQIACH_PORT), &ListenerStatus::port) > 0)
    return {};
  const Status started =
      apply_scripts(starting, {{"", "START LISTENER(" + quote_mqsc(name) + ") IGNSTATE(YES)\n"}});
  // In a group it goes on trying.
  if (started.ok() || starting.manager.controls.group != nullptr) return {};
  return Error{MQRC_UNEXPECTED_ERROR, started.error().text + " Choose another port with --port."};
}

// Empty if there are no files.
Result<std::string> join_group_ini(const std::vector<std::string>& files) {
  std::string text, origin;
  for (const std::string& file : files) {
    TENACE_ASSIGN(const std::string part, read_plain_file(file, kMaxIniBytes));
    text += part + (part.ends_with('\n') ? "" : "\n");
    origin += (origin.empty() ? "" : " + ") + file;
  }
  TENACE_ASSIGN(const QmIni ini, parse_qm_ini(text, origin));
  if (!files.empty() && !ini.group) return Error{MQRC_OPTIONS_ERROR, origin + " names no group"};
  return text;
}

Status create_or_configure(const QueueManagerPaths& paths, const std::string& group_ini) {
  if (!find_queue_manager(paths.name).ok()) {
    TENACE_TRY(
        create_queue_manager(paths, {default_objects(paths.name, system_clock().wall_ms()), "", group_ini}));
    return default_queue_manager().empty() ? set_default_queue_manager(paths.name) : Status();
  }
  if (group_ini.empty()) return {};
  TENACE_ASSIGN(const InstanceLock lock, InstanceLock::acquire(paths));
  return replace_plain_file(qm_ini_path(paths), group_ini, Sync::kYes);
}

void print_what_to_try(const std::string& name, int64_t port, const std::string& console_url) {
  print_line("\n" + name + " is running. Ctrl-C stops it. In another terminal, try:\n");
  print_line("  export PATH=" + shell_quoted(installation_folder() + "/bin") + ":\"$PATH\"");
  if (std::getenv("TENACE_HOME") != nullptr)
    print_line("  export TENACE_HOME=" + shell_quoted(home_folder()));
  print_line("  tenace put " + name + " DEV.QUEUE.1 --persistent 'transfer 100'");
  print_line("  tenace put " + name + " DEV.QUEUE.1 --non-persistent 'balance enquiry'");
  print_line("  tenace status " + name + "    # what would a restart lose?");
  print_line("  tenace browse " + name + " DEV.QUEUE.1");
  print_line("  runmqsc " + name);
  if (port != 0) {
    print_line("\nClients connect with MQSERVER='DEV.APP.SVRCONN/TCP/127.0.0.1(" + std::to_string(port) +
               ")'.");
  }
  if (!console_url.empty()) print_line("The console, REST and metrics are at " + console_url);
  print_line();
  std::fflush(stdout);
}

}  // namespace

int run_dev(Arguments& arguments) {
  std::string name = "QM1";
  int64_t port = kDeveloperPort;
  std::string address = "127.0.0.1";
  std::string keys, listener = "DEV.LISTENER.TCP";
  bool bare = false;
  std::vector<std::string> script_paths, ini_paths;
  arguments.positional("QMGR", name, "Its name (default QM1)");
  arguments.option("--port", "PORT", port, "Where it listens (default 1414; 0 for nowhere)").range(0, 65535);
  ServeOptions options;
  arguments.flag("--allow-services", options.allow_services, kAllowServicesHelp);
  arguments.option("--address", "ADDRESS", address, "The address that it listens on (default 127.0.0.1)");
  arguments.option("--listener", "NAME", listener, "The name of its listener (default DEV.LISTENER.TCP)");
  arguments.option("--keys", "PATH", keys, "Its key repository. With a key there, the DEV channels need TLS");
  arguments.flag("--no-dev-objects", bare, "Make no DEV queue, channel, user or rule");
  arguments.option("--mqsc", "FILE", script_paths,
                   "MQSC to apply before it serves: a file, or a folder of *.mqsc");
  arguments.option("--ini", "FILE", ini_paths,
                   "Run as an instance of a group. These files, joined, replace qm.ini");
  const BodyCacheOption body_cache(arguments);
  ServiceOptions services(arguments, "127.0.0.1:9443");
  arguments.footer(
      "Creates the queue manager, DEV.QUEUE.1 to 3, DEV.APP.SVRCONN and DEV.ADMIN.SVRCONN if they are "
      "missing,\n"
      "and runs in the foreground. Persistent messages are still there the next time. MQ_APP_PASSWORD and\n"
      "MQ_ADMIN_PASSWORD set the passwords of the users app and admin. Beyond loopback a missing one is\n"
      "made up and shown once, unless TENACE_DEV_OPEN=true lets every client in as app.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (const auto exit_code = body_cache.apply_to(options)) return *exit_code;
  if (const auto exit_code = services.apply_to(options)) return *exit_code;

  const Result<std::vector<StartScript>> scripts = read_scripts(script_paths);
  if (!scripts.ok()) return arguments.reject(scripts.error().text);
  DeveloperSettings settings = developer_settings_from_environment();
  settings.listens_beyond_loopback = !is_loopback_host(address);
  const Result<std::string> keys_script = adopt_keys(keys, settings);
  if (!keys_script.ok()) return arguments.reject(keys_script.error().text);
  const Result<QueueManagerPaths> paths = queue_manager_paths(name);
  if (!paths.ok()) return arguments.reject(paths.error().text);
  const Result<std::string> group_ini = join_group_ini(ini_paths);
  if (!group_ini.ok()) return arguments.reject(group_ini.error().text);
  if (const Status created = create_or_configure(*paths, *group_ini); !created.ok())
    return report_control_error(created.error());

  options.after_start = [&](const StartingManager& starting) -> Status {
    if (!bare) TENACE_TRY(set_up_for_developers(starting, settings));
    TENACE_TRY(apply_scripts(starting, {{"", *keys_script + developer_listener(listener, address, port)}}));
    // Otherwise nothing listens until the scripts are through.
    const bool starts_first = port != 0 && stops_listener(*scripts, listener);
    if (starts_first) TENACE_TRY(start_developer_listener(starting, listener));
    // As in IBM's image, a script that fails in part, such as on its second run, does not stop the start.
    if (!apply_scripts(starting, *scripts).ok())
      print_error("tenace dev: some MQSC commands failed; see above.");
    if (!bare) warn_of_open_channel(starting);
    return port == 0 || starts_first ? Status() : start_developer_listener(starting, listener);
  };
  options.on_ready = [&](const auto&) { print_what_to_try(name, port, services.console_url()); };
  return serve_and_report(*paths, options);
}

}  // namespace tenace
