// `tenace group`: turning a stopped queue manager into a group, and out of one.
#include "base/text.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "server/node/qm_ini.h"
#include "server/runtime/group_changes.h"

namespace tenace {
namespace {

constexpr char kWhatMayBeLost[] =
    "Whatever reached only the other instances is lost: messages that were put may be missing, and messages\n"
    "that were got may come back. Calls whose outcome was unknown may have taken effect. Message channels "
    "may\n"
    "need RESET CHANNEL. If several instances survive, use the one whose 'tenace status' shows the highest "
    "ENTRY.";

// Declares QMGR and parses. `change` returns what to tell the operator.
int change_group(Arguments& arguments, const char* consent_flag, const std::string& risk,
                 const std::function<Result<std::string>(const QueueManagerPaths&)>& change) {
  std::string name;
  bool agreed = consent_flag == nullptr;
  arguments.positional("QMGR", name, "The queue manager, which is stopped on this machine").required();
  if (!agreed) arguments.flag(consent_flag, agreed, "Do it; without this, only the risk is shown");
  arguments.footer(risk);
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (name.empty()) return arguments.reject("QMGR is empty");
  const Located found = locate_queue_manager(name);
  if (!found.paths) return 1;
  if (!agreed) {
    print_line(risk + "\n\nNothing was changed. To go ahead, add " + consent_flag + ".");
    return 1;
  }
  const Result<std::string> news = change(*found.paths);
  news.ok() ? print_line(*news) : print_error(arguments.program() + ": " + news.error().text);
  return news.ok() ? 0 : 1;
}

Result<std::string> seed_and_advise(const QueueManagerPaths& paths, Seed from) {
  TENACE_TRY(seed_group(paths, from));
  const std::string others =
      from == Seed::kMember ? "run 'tenace group rejoin --discard " + paths.name + "' or, on a new machine, "
                            : "run ";
  return "This instance now holds the data of a new group. On each of the others, " + others +
         "'crtmqm -lr INSTANCE " + paths.name +
         "' and complete qm.ini.\nThen start them all: the group forms once every instance runs.";
}

}  // namespace

int run_group_convert(Arguments& arguments) {
  return change_group(
      arguments, nullptr,
      "First add the stanzas NativeHALocalInstance and NativeHAInstance to its qm.ini. Definitions\n"
      "and persistent messages stay as they are.",
      [](const QueueManagerPaths& paths) { return seed_and_advise(paths, Seed::kLone); });
}

int run_group_recover(Arguments& arguments) {
  return change_group(
      arguments, "--accept-loss",
      std::string("This starts a new group from this instance's copy, when a majority is gone for good.\n") +
          kWhatMayBeLost,
      [](const QueueManagerPaths& paths) { return seed_and_advise(paths, Seed::kMember); });
}

int run_group_leave(Arguments& arguments) {
  return change_group(
      arguments, "--accept-loss",
      std::string(
          "This makes a lone queue manager of this instance's copy. Keep the other instances stopped for\n"
          "good, or two queue managers will deliver the same messages. Nothing is lost if this instance\n"
          "was the last to be active. Otherwise:\n") +
          kWhatMayBeLost,
      [](const QueueManagerPaths& paths) -> Result<std::string> {
        TENACE_ASSIGN(const std::string kept, leave_group(paths));
        return paths.name + " is a lone queue manager now. Its qm.ini is kept as " + printable(kept) + ".";
      });
}

int run_group_rejoin(Arguments& arguments) {
  return change_group(
      arguments, "--discard",
      "This sets this instance's store aside, so that it copies the active instance's at its next start.\n"
      "Do it only if the other instances hold the data that you want.",
      [](const QueueManagerPaths& paths) -> Result<std::string> {
        TENACE_ASSIGN(const std::string kept, discard_member_store(paths));
        return "The store is kept in " + printable(kept) + ". Start the instance with: strmqm " + paths.name;
      });
}

}  // namespace tenace
