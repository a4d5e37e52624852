#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/home.h"
#include "server/runtime/instance_lock.h"
#include "store/offline.h"

// What verify, backup, restore and salvage share. A backup is a folder laid out as a queue manager's is.
namespace tenace {

inline constexpr int kExitStoreToolFailed = 1;

// Prints the error, and returns the exit code for it.
int report_store_error(const Error& error);

// Fails, with the cure, if the queue manager is running.
Result<InstanceLock> hold_stopped(const QueueManagerPaths& paths, LockMode mode);

// Shows on standard error how far the work is, once it has lasted long enough to matter.
Progress progress_meter(std::string verb);

// "3 persistent messages (1200 bytes) and 57 definitions".
std::string describe_contents(const StoreReport& report);
// A line for each note, each piece of damage and each lost message.
void print_findings(const StoreReport& report);

// The files beside the store that belong with it.
Status copy_settings(const QueueManagerPaths& from, const QueueManagerPaths& to);

// Makes a backup folder, which must be missing or empty. `fill` writes a store into the directory that it is
// given, which gets its real name only when it is whole.
Result<StoreReport> write_backup(const QueueManagerPaths& source, const std::string& folder,
                                 const std::function<Result<StoreReport>(const std::string& store)>& fill);

// Fails, with the cure, unless the folder holds a whole backup.
Result<QueueManagerPaths> find_backup(const std::string& folder);

}  // namespace tenace
