#include <chrono>
#include <thread>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/store/store_support.h"

namespace tenace {
namespace {

constexpr std::chrono::milliseconds kPinPause(10);
constexpr int kMaxPinTries = 6000;

Result<std::unique_ptr<File>> pin_store(const QueueManagerPaths& paths) {
  for (int tries = 0; tries < kMaxPinTries; ++tries) {
    auto pin = try_pin_store(posix_file_system(), paths.store());
    if (!pin.ok() || *pin != nullptr) return pin;
    std::this_thread::sleep_for(kPinPause);
  }
  return Error{kFileError, paths.name + " has been reclaiming log space for a minute. Check its disk"};
}

Result<StoreReport> back_up(const std::string& name, const std::string& folder) {
  TENACE_ASSIGN(const QueueManagerPaths paths, find_queue_manager(name));
  if (const auto instance = inspect_instance(paths); instance.ok() && instance->replica) {
    return Error{MQRC_STANDBY_Q_MGR, "this instance of " + name +
                                         " is a replica, and may be behind. Back up the active one, which "
                                         "'dspmq -o nativeha -x' shows"};
  }
  TENACE_ASSIGN(const std::unique_ptr<File> pin, pin_store(paths));
  return write_backup(paths, folder, [&](const std::string& store) {
    return copy_store(posix_file_system(), paths.store(), store, system_random(), KeptMessages::kLeave,
                      progress_meter("Copied"));
  });
}

}  // namespace

int run_backup(Arguments& arguments) {
  std::string name;
  std::string folder;
  arguments.positional("QMGR", name, "The queue manager, running or stopped").required();
  arguments.positional("FOLDER", folder, "Where to write; it must be new or empty").required();
  arguments.footer(
      "The backup is the queue manager at one moment: every unit of work is whole or absent, and all that "
      "was\n"
      "acknowledged before the command began is in it. Every message is checked as it is copied.\n"
      "Non-persistent messages are left out. Bring it back with: tenace restore QMGR FOLDER");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (name.empty() || folder.empty()) return arguments.reject("QMGR and FOLDER must not be empty");

  const Result<StoreReport> report = back_up(name, folder);
  if (!report.ok()) {
    const std::string cure =
        report.reason() == kDamaged ? ". Stop " + name + " and run 'tenace salvage'" : "";
    return report_store_error({report.reason(), "no backup was made: " + report.error().text + cure});
  }
  print_line(printable("Backed " + name + " up to " + folder + ": " + describe_contents(*report) + "."));
  return 0;
}

}  // namespace tenace
