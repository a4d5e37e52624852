#include "cli/store/store_support.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/support/output.h"
#include "engine/stored_names.h"
#include "server/runtime/census.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

constexpr int64_t kProgressIntervalMs = 500;
constexpr size_t kMaxSettingBytes = 64 << 10;

}  // namespace

int report_store_error(const Error& error) {
  print_error("tenace: " + error.text + (error.text.ends_with('.') ? "" : "."));
  return kExitStoreToolFailed;
}

Result<InstanceLock> hold_stopped(const QueueManagerPaths& paths, LockMode mode) {
  Result<InstanceLock> lock = InstanceLock::acquire(paths, RunState::kInUseByTool, mode);
  if (lock.reason() != MQRC_OBJECT_IN_USE) return lock;
  return Error{lock.reason(), lock.error().text + ". Stop it first: endmqm -i " + paths.name};
}

Progress progress_meter(std::string verb) {
  return [verb = std::move(verb), due_ms = system_clock().steady_ms() + kProgressIntervalMs, shown = false,
          terminal = isatty(STDERR_FILENO) != 0](uint64_t done, uint64_t total) mutable {
    const int64_t now_ms = system_clock().steady_ms();
    if (now_ms < due_ms && !(shown && done == total)) return;
    due_ms = now_ms + kProgressIntervalMs;
    shown = true;
    const std::string line = fmt::format("{} {} of {} MiB ({}%){}", verb, done >> 20, total >> 20,
                                         100 * done / total, terminal && done < total ? '\r' : '\n');
    std::fputs(line.c_str(), stderr);
  };
}

std::string describe_contents(const StoreReport& report) {
  const auto definitions = std::ranges::count_if(
      report.state, [](const auto& entry) { return entry.first.first == StateKind::kObject; });
  std::string text =
      fmt::format("{} ({} bytes)", count_of(report.messages, "persistent message"), report.message_bytes);
  if (report.kept_messages > 0) text += ", " + count_of(report.kept_messages, "NPMCLASS(HIGH) message");
  return text + " and " + count_of(static_cast<uint64_t>(definitions), "definition");
}

void print_findings(const StoreReport& report) {
  const StoredNames names(report.state);
  for (const std::string& note : report.notes) print_line("Note: " + printable(note) + ".");
  for (const std::string& damage : report.damage) print_line("Damage: " + printable(damage) + ".");
  for (const MessageFinding& lost : report.lost) {
    print_line(printable("Lost: " + names.describe(lost.summary) + ": " + lost.why + "."));
  }
  const uint64_t unlisted = report.damage_count - report.damage.size() - report.lost.size();
  if (unlisted > 0) print_line(count_of(unlisted, "further finding") + " not shown.");
}

Status copy_settings(const QueueManagerPaths& from, const QueueManagerPaths& to) {
  if (access(from.start_scripts().c_str(), F_OK) != 0) return {};
  TENACE_ASSIGN(const std::string text, read_plain_file(from.start_scripts(), kMaxSettingBytes));
  return replace_plain_file(to.start_scripts(), text, Sync::kYes);
}

Result<StoreReport> write_backup(const QueueManagerPaths& source, const std::string& folder,
                                 const std::function<Result<StoreReport>(const std::string& store)>& fill) {
  FileSystem& files = posix_file_system();
  const bool existed = access(folder.c_str(), F_OK) == 0;
  TENACE_TRY(make_folders(folder));
  TENACE_ASSIGN(std::vector<std::string> names, files.list(folder));
  std::erase(names, "lost+found");
  if (!names.empty()) return Error{kFileError, folder + " is not empty. Name a new folder"};

  const QueueManagerPaths backup{source.name, folder};
  const std::string draft = backup.store() + ".partial";
  Result<StoreReport> report = [&]() -> Result<StoreReport> {
    TENACE_ASSIGN(StoreReport filled, fill(draft));
    TENACE_TRY(copy_settings(source, backup));
    TENACE_TRY(files.rename(draft, backup.store()));
    TENACE_TRY(files.sync_directory(folder));
    return filled;
  }();
  if (!report.ok()) {
    if (const Status tidied = remove_tree(draft); !tidied.ok()) print_error(tidied.error().text);
    if (!existed) rmdir(folder.c_str());
  }
  return report;
}

Result<QueueManagerPaths> find_backup(const std::string& folder) {
  QueueManagerPaths backup{"", folder};
  const Result<std::vector<std::string>> names = posix_file_system().list(backup.store());
  if (names.reason() == kNoSuchFile) {
    return Error{kNoSuchFile, folder +
                                  " holds no finished backup. Name the folder that 'tenace backup' or "
                                  "'tenace salvage' wrote"};
  }
  TENACE_TRY(names);
  return backup;
}

}  // namespace tenace
