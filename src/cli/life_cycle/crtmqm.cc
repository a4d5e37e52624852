#include <grp.h>

#include <array>
#include <filesystem>

#include "catalog/catalog.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "server/node/qm_ini.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/plain_files.h"
#include "server/runtime/start_scripts.h"

namespace tenace {
namespace {

// IBM's flags that describe something Tenace does in one way only.
struct IdleFlag {
  const char* name;
  const char* value_name;  // Null if it takes no value.
  const char* why;
};
constexpr char kOneLog[] = "Tenace has one kind of log, which reclaims its own space";
constexpr char kLogGrows[] = "the log grows and shrinks with the messages";
constexpr char kOneFolder[] = "a queue manager lives wholly under $TENACE_HOME";
constexpr IdleFlag kIdleFlags[] = {
    {"-lc", nullptr, kOneLog},   {"-ll", nullptr, kOneLog},
    {"-lla", nullptr, kOneLog},  {"-lln", nullptr, kOneLog},
    {"-lf", "PAGES", kLogGrows}, {"-lp", "FILES", kLogGrows},
    {"-ls", "FILES", kLogGrows}, {"-ld", "PATH", kOneFolder},
    {"-md", "PATH", kOneFolder}, {"-oa", "MODE", "authority can be given to users and to groups"},
};

struct CreateFlags {
  std::string name, start_scripts, more_ini;
  std::vector<std::string> variables;
  std::optional<std::string> description, transmission_queue, dead_letter_queue, group, instance;
  std::optional<int64_t> max_handles, max_uncommitted, trigger_interval, port;
  bool make_default = false, quiet = false;
  std::array<bool, std::size(kIdleFlags)> idle_present{};
  std::array<std::optional<std::string>, std::size(kIdleFlags)> idle_value;
};

void declare_create_flags(Arguments& arguments, CreateFlags& flags) {
  constexpr int64_t kLargest = 999'999'999;
  arguments.positional("NAME", flags.name, "1 to 48 characters from A-Z a-z 0-9 . / _ %").required();
  arguments.flag("-q", flags.make_default, "Make it the default queue manager");
  arguments.option("-c", "TEXT", flags.description, "Description (DESCR)");
  arguments.option("-d", "QUEUE", flags.transmission_queue, "Default transmission queue (DEFXMITQ)");
  arguments.option("-u", "QUEUE", flags.dead_letter_queue, "Dead-letter queue (DEADQ)");
  arguments.option("-h", "COUNT", flags.max_handles, "Handles for each connection (MAXHANDS)")
      .range(1, kLargest);
  arguments.option("-x", "COUNT", flags.max_uncommitted, "Messages in a unit of work (MAXUMSGS)")
      .range(1, kLargest);
  arguments.option("-t", "MS", flags.trigger_interval, "Trigger interval (TRIGINT)").range(0, kLargest);
  arguments.option("-p", "PORT", flags.port, "Define a listener that starts with it").range(1, 65535);
  arguments.option("-a", "GROUP", flags.group, "A group whose members may use it (ADMGROUP)");
  arguments.option("-ic", "PATH", flags.start_scripts, "An MQSC file or folder to apply at every start");
  arguments.option("-ii", "PATH", flags.more_ini,
                   "An ini file or folder whose stanzas are read at every start");
  arguments.option("-iv", "NAME=VALUE", flags.variables, "In the MQSC of -ic, +NAME+ stands for VALUE");
  arguments.option("-lr", "INSTANCE", flags.instance,
                   "Make it the instance of this name in a replicated group");
  arguments.flag("-z", flags.quiet, "Print nothing");
  for (size_t i = 0; i < std::size(kIdleFlags); ++i) {
    const IdleFlag& idle = kIdleFlags[i];
    if (idle.value_name == nullptr) {
      arguments.flag(idle.name, flags.idle_present[i], "No effect");
    } else {
      arguments.option(idle.name, idle.value_name, flags.idle_value[i], "No effect");
    }
  }
  arguments.footer("Exits with 0 when created, 8 if it exists, 39 for a bad flag, 72 for a bad name.");
}

std::string problem_with_create_flags(const CreateFlags& flags) {
  for (const auto& queue : {flags.transmission_queue, flags.dead_letter_queue}) {
    if (queue && !trim(*queue).empty() && !is_object_name(*queue))
      return "'" + *queue + "' is not a queue name";
  }
  if (flags.description &&
      (flags.description->size() > MQ_Q_MGR_DESC_LENGTH || !is_utf8(*flags.description))) {
    return "-c takes at most 64 bytes of UTF-8";
  }
  if (flags.group && getgrnam(flags.group->c_str()) == nullptr)
    return "-a: there is no group '" + *flags.group + "'";
  if (flags.instance && !is_instance_name(*flags.instance))
    return "-lr takes 1 to 48 characters from A-Z a-z 0-9 . _ - / %";
  for (const std::string& variable : flags.variables) {
    const size_t equals = variable.find('=');
    if (equals == std::string::npos || !is_object_name(variable.substr(0, equals)) ||
        printable(variable) != variable)
      return "-iv takes NAME=VALUE";
  }
  if (printable(flags.more_ini) != flags.more_ini) return "-ii takes a path without control characters";
  for (const std::string& file :
       flags.more_ini.empty() ? std::vector<std::string>() : files_at(flags.more_ini, ".ini")) {
    if (const auto text = read_plain_file(file, kMaxIniBytes); !text.ok()) return "-ii: " + text.error().text;
  }
  if (flags.start_scripts.empty()) return "";
  const auto scripts = read_scripts({flags.start_scripts});
  return scripts.ok() ? "" : "-ic: " + scripts.error().text;
}

std::vector<Object> objects_for(const CreateFlags& flags) {
  std::vector<Object> objects = default_objects(flags.name, system_clock().wall_ms());
  const auto set_text = [&](Selector selector, const std::optional<std::string>& text) {
    if (text) objects.front().set(selector, std::string(unpadded(*text)));
  };
  const auto set_number = [&](Selector selector, std::optional<int64_t> number) {
    if (number) objects.front().set(selector, static_cast<int32_t>(*number));
  };
  set_text(MQCA_Q_MGR_DESC, flags.description);
  set_text(MQCA_DEF_XMIT_Q_NAME, flags.transmission_queue);
  set_text(MQCA_DEAD_LETTER_Q_NAME, flags.dead_letter_queue);
  set_text(kAdmittedGroup, flags.group);
  set_number(MQIA_MAX_HANDLES, flags.max_handles);
  set_number(MQIA_MAX_UNCOMMITTED_MSGS, flags.max_uncommitted);
  set_number(MQIA_TRIGGER_INTERVAL, flags.trigger_interval);
  if (flags.port) {
    Object listener(ObjectType::kListener, 0, "SYSTEM.LISTENER.TCP.1");
    listener.set(MQIACH_PORT, static_cast<int32_t>(*flags.port));
    listener.set(MQIACH_LISTENER_CONTROL, MQSVC_CONTROL_Q_MGR);
    stamp_object(listener, system_clock().wall_ms());
    objects.push_back(std::move(listener));
  }
  return objects;
}

}  // namespace

int run_crtmqm(Arguments& arguments) {
  CreateFlags flags;
  declare_create_flags(arguments, flags);
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (flags.quiet) silence_all_output();
  const Result<QueueManagerPaths> paths = queue_manager_paths(flags.name);
  if (!paths.ok()) {
    print_error("AMQ7048E: " + paths.error().text);
    return kExitBadName;
  }
  if (const std::string problem = problem_with_create_flags(flags); !problem.empty()) {
    return arguments.reject(problem);
  }

  const NewQueueManager wanted{
      objects_for(flags), flags.start_scripts, flags.instance ? local_instance_stanza(*flags.instance) : "",
      flags.variables, flags.more_ini.empty() ? "" : std::filesystem::absolute(flags.more_ini).string()};
  if (const Status created = create_queue_manager(*paths, wanted); !created.ok()) {
    const int exit_code = report_control_error(created.error());
    return exit_code == kExitNotAuthorized ? kExitUnexpected : exit_code;
  }
  for (size_t i = 0; i < std::size(kIdleFlags); ++i) {
    if (!flags.idle_present[i] && !flags.idle_value[i]) continue;
    print_line(std::string("TEN5001W: ") + kIdleFlags[i].name + " has no effect: " + kIdleFlags[i].why + ".");
  }
  print_line("AMQ8001I: " + queue_manager_title(flags.name) + " created.");
  print_line("Directory '" + printable(paths->folder) + "' created.");
  print_line("AMQ8048I: Default objects statistics : " + std::to_string(wanted.objects.size() - 1) +
             " created. 0 replaced. 0 failed.");
  if (flags.instance) {
    print_line("Before strmqm, add a NativeHAInstance stanza for each of three or five instances to " +
               printable(qm_ini_path(*paths)));
  }
  const Status chosen = flags.make_default ? set_default_queue_manager(flags.name) : Status();
  return chosen.ok() ? 0 : report_control_error(chosen.error());
}

}  // namespace tenace
