// IBM's commands that are about an installation.
#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"

namespace tenace {
namespace {

// Takes any arguments.
int say_not_needed(Arguments& arguments, const std::string& why) {
  arguments.take_words([](const std::string& word) { return word != "--help"; });
  if (const auto exit_code = arguments.parse()) return *exit_code;
  print_line("TEN5001W: " + arguments.program() + " has no effect: " + why + ".");
  return 0;
}

}  // namespace

int run_mqlicense(Arguments& arguments) {
  return say_not_needed(arguments, "Tenace is under the Apache License 2.0, which needs no acceptance");
}

int run_setmqinst(Arguments& arguments) {
  return say_not_needed(arguments,
                        "Tenace has no primary installation; PATH chooses one, and setmqenv sets that");
}

int run_dspmqinf(Arguments& arguments) {
  std::string name, stanza, form = "stanza";
  arguments.positional("QMGR", name, "The queue manager").required();
  arguments.option("-s", "STANZA", stanza, "The kind of stanza").one_of({"QueueManager"});
  arguments.option("-o", "FORM", form, "As a stanza of mqs.ini, or as an addmqinf command")
      .one_of({"stanza", "command"});
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const Located found = locate_queue_manager(name);
  if (!found.paths) return found.exit_code;

  const std::string& folder = found.paths->folder;
  const std::pair<std::string_view, std::string> settings[] = {
      {"Name", found.paths->name},
      {"Directory", folder.substr(folder.rfind('/') + 1)},
      {"Prefix", home_folder()},
      {"DataPath", folder}};
  std::string text = form == "stanza" ? "QueueManager:" : "addmqinf -s QueueManager";
  for (const auto& [key, value] : settings) {
    text += form == "stanza" ? fmt::format("\n   {}={}", key, printable(value))
                             : fmt::format(" -v {}={}", key, shell_quoted(value));
  }
  print_line(text);
  return 0;
}

}  // namespace tenace
