#include "server/runtime/group_changes.h"

#include <unistd.h>

#include <cstdio>

#include "replica/replica.h"
#include "server/node/qm_ini.h"
#include "server/runtime/error_log.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

Status require_group_in_ini(const QueueManagerPaths& paths) {
  TENACE_ASSIGN(const QmIni ini, read_qm_ini(paths));
  if (ini.group) return {};
  return Error{MQRC_OPTIONS_ERROR, qm_ini_path(paths) +
                                       " names no group. It needs the stanza NativeHALocalInstance, "
                                       "and a NativeHAInstance for each member"};
}

Result<std::string> set_aside(const std::string& path) {
  const std::string stem = path + format_utc(system_clock().wall_ms(), ".replaced-%Y%m%d-%H%M%S");
  std::string aside = stem;
  for (int copy = 2; access(aside.c_str(), F_OK) == 0; ++copy) aside = stem + "-" + std::to_string(copy);
  if (std::rename(path.c_str(), aside.c_str()) != 0) return path_error("rename", path);
  TENACE_TRY(posix_file_system().sync_directory(parent_directory(path)));
  return aside;
}

}  // namespace

Status seed_group(const QueueManagerPaths& paths, Seed from) {
  TENACE_ASSIGN(const InstanceLock lock, InstanceLock::acquire(paths));
  TENACE_TRY(require_group_in_ini(paths));
  TENACE_ASSIGN(const bool member, is_member_store(posix_file_system(), paths.store()));
  if (member != (from == Seed::kMember)) {
    return Error{MQRC_OPTIONS_ERROR,
                 paths.name + (member ? " is an instance of a group already"
                                      : " is not in a group yet. Use 'tenace group convert'")};
  }
  ErrorLog log(paths.errors(), system_clock());
  TENACE_TRY(make_seed(posix_file_system(), paths.store(), system_random(), log));
  log.warning("TEN9009", "An operator made this copy the data of a new group.");
  return {};
}

Result<std::string> leave_group(const QueueManagerPaths& paths) {
  TENACE_ASSIGN(const InstanceLock lock, InstanceLock::acquire(paths));
  if (configured_instance(paths).empty())
    return Error{MQRC_OPTIONS_ERROR, qm_ini_path(paths) + " names no instance"};
  ErrorLog log(paths.errors(), system_clock());
  TENACE_TRY(make_lone(posix_file_system(), paths.store(), log));
  log.warning("TEN9009", "An operator made this copy a lone queue manager.");
  return set_aside(qm_ini_path(paths));
}

Result<std::string> discard_member_store(const QueueManagerPaths& paths) {
  TENACE_ASSIGN(const InstanceLock lock, InstanceLock::acquire(paths));
  TENACE_TRY(require_group_in_ini(paths));
  TENACE_ASSIGN(std::string aside, set_aside(paths.store()));
  ErrorLog(paths.errors(), system_clock())
      .warning("TEN9009", "An operator moved this instance's store to " + aside + ".");
  TENACE_TRY(create_blank_store(posix_file_system(), paths.store(), system_random()));
  return aside;
}

}  // namespace tenace
