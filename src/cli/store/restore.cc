#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/store/store_support.h"
#include "engine/stored_names.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

// Channels and queued messages name the queue manager, so a backup comes back only under its own name.
Result<std::string> name_in_backup(const QueueManagerPaths& backup, const std::string& wanted) {
  TENACE_ASSIGN(const StateMap state, read_store_state(posix_file_system(), backup.store()));
  std::string name = StoredNames(state).queue_manager();
  if (name.empty()) return Error{kDamaged, backup.folder + " holds no definition of a queue manager"};
  if (wanted.empty() || wanted == name) return name;
  return Error{MQRC_Q_MGR_NAME_ERROR,
               backup.folder + " is a backup of " + name + ", not of " + wanted +
                   ". To run it beside the original, restore it under another TENACE_HOME"};
}

Result<StoreReport> copy_backup(const QueueManagerPaths& backup, const std::string& store) {
  return copy_store(posix_file_system(), backup.store(), store, system_random(), KeptMessages::kCarry,
                    progress_meter("Copied"));
}

Result<StoreReport> restore_anew(const QueueManagerPaths& backup, const QueueManagerPaths& paths) {
  StoreReport report;
  const Status status = install_queue_manager(paths, [&](const QueueManagerPaths& draft) -> Status {
    TENACE_ASSIGN(report, copy_backup(backup, draft.store()));
    return copy_settings(backup, draft);
  });
  if (status.reason() == MQRC_OBJECT_ALREADY_EXISTS) {
    return Error{status.reason(),
                 status.error().text + ". With --replace, the backup takes the place of its store"};
  }
  TENACE_TRY(status);
  return report;
}

// The two stores change places in one step, and the old one is kept.
Result<StoreReport> restore_over(const QueueManagerPaths& backup, const QueueManagerPaths& paths) {
  TENACE_ASSIGN(const InstanceLock lock, hold_stopped(paths, LockMode::kExclusive));
  const std::string stem = paths.store() + format_utc(system_clock().wall_ms(), ".replaced-%Y%m%d-%H%M%S");
  std::string aside = stem;
  for (int copy = 2; access(aside.c_str(), F_OK) == 0; ++copy) aside = stem + "-" + std::to_string(copy);

  Result<StoreReport> report = copy_backup(backup, aside);
  if (!report.ok()) {
    TENACE_TRY(remove_tree(aside));
    return report;
  }
  TENACE_TRY(posix_file_system().make_directory(paths.store()));
  if (renameat2(AT_FDCWD, aside.c_str(), AT_FDCWD, paths.store().c_str(), RENAME_EXCHANGE) != 0) {
    return path_error("exchange " + aside + " with", paths.store());
  }
  TENACE_TRY(posix_file_system().sync_directory(paths.folder));
  TENACE_TRY(copy_settings(backup, paths));
  print_line(printable("The store that was replaced is kept in " + aside + "."));
  return report;
}

Status restore(const std::string& wanted_name, const std::string& folder, bool replace) {
  TENACE_ASSIGN(const QueueManagerPaths backup, find_backup(folder));
  TENACE_ASSIGN(const std::string name, name_in_backup(backup, wanted_name));
  TENACE_ASSIGN(const QueueManagerPaths paths, queue_manager_paths(name));
  const bool over = replace && access(paths.folder.c_str(), F_OK) == 0;
  TENACE_ASSIGN(const StoreReport report, over ? restore_over(backup, paths) : restore_anew(backup, paths));
  print_line("Restored " + name + " with " + describe_contents(report) + ". Start it with: strmqm " + name);
  return {};
}

}  // namespace

int run_restore(Arguments& arguments) {
  std::string name;
  std::string folder;
  bool replace = false;
  arguments.positional("QMGR", name, "The queue manager; if it is left out, the one in the backup");
  arguments.positional("FOLDER", folder, "What 'tenace backup' or 'tenace salvage' wrote");
  arguments.flag("--replace", replace, "Replace the store of a stopped queue manager. The old store is kept");
  arguments.footer(
      "Every message is checked as it is copied, and the backup is left as it is. Messages that were got "
      "after\n"
      "the backup was taken come back, and message channels may need RESET CHANNEL.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (folder.empty()) name.swap(folder);
  if (folder.empty()) return arguments.reject("FOLDER is required");

  const Status status = restore(name, folder, replace);
  return status.ok() ? 0
                     : report_store_error({status.reason(), "nothing was restored: " + status.error().text});
}

}  // namespace tenace
