#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "server/runtime/lifecycle.h"

namespace tenace {

int run_dltmqm(Arguments& arguments) {
  std::string name;
  bool quiet = false;
  arguments.positional("NAME", name, "The queue manager").required();
  arguments.flag("-z", quiet, "Print nothing");
  arguments.footer("Exits with 0 when deleted, 5 if it is running, 16 if it does not exist.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (quiet) silence_all_output();
  if (name.empty()) return arguments.reject("NAME is empty");  // It must never mean the default one.
  const Located found = locate_queue_manager(name);
  if (!found.paths) return found.exit_code;

  const Status deleted = delete_queue_manager(*found.paths);
  if (deleted.reason() == MQRC_OBJECT_IN_USE) {
    return report_control_error(
        {deleted.reason(), deleted.error().text + ". Stop it first: endmqm -i " + name});
  }
  if (!deleted.ok()) return report_control_error(deleted.error());
  print_line("AMQ8002I: " + queue_manager_title(name) + " deleted.");
  return 0;
}

}  // namespace tenace
