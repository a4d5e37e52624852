#include "cli/commands.h"
#include "cli/store/store_support.h"

namespace tenace {
namespace {

Result<StoreReport> verify_queue_manager(const std::string& name) {
  TENACE_ASSIGN(const QueueManagerPaths paths, find_queue_manager(name));
  TENACE_ASSIGN(const InstanceLock lock, hold_stopped(paths, LockMode::kShared));
  return verify_store(posix_file_system(), paths.store(), progress_meter("Checked"));
}

Result<StoreReport> verify_backup(const std::string& folder) {
  TENACE_ASSIGN(const QueueManagerPaths backup, find_backup(folder));
  return verify_store(posix_file_system(), backup.store(), progress_meter("Checked"));
}

}  // namespace

int run_verify(Arguments& arguments) {
  std::string name;
  std::optional<std::string> backup;
  arguments.positional("QMGR", name, "A queue manager that is stopped");
  arguments.option("--backup", "FOLDER", backup, "Check this backup instead");
  arguments.footer(
      "Reads the checkpoints, the log and every message, and changes nothing. A note is something that the\n"
      "next start mends by itself. Exits with 0 if there is no damage, and with 1 otherwise.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (name.empty() != backup.has_value()) return arguments.reject("name either a queue manager or a backup");

  const Result<StoreReport> report = backup ? verify_backup(*backup) : verify_queue_manager(name);
  if (!report.ok()) return report_store_error(report.error());
  print_findings(*report);
  if (report->sound()) {
    print_line("The store is sound. It holds " + describe_contents(*report) + ".");
    return 0;
  }
  print_line("The store is damaged. Still readable are " + describe_contents(*report) + ".");
  if (!backup) {
    print_line(
        "An instance of a replicated group repairs itself from the others when you start it. Otherwise:");
    print_line("Restore a backup, or copy what is readable with: tenace salvage " + name + " FOLDER");
  }
  return kExitStoreToolFailed;
}

}  // namespace tenace
