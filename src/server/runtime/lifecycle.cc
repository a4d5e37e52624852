#include "server/runtime/lifecycle.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "server/runtime/error_log.h"
#include "server/runtime/host.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/plain_files.h"
#include "server/runtime/start_scripts.h"

namespace tenace {
namespace {

std::string queue_managers_folder() { return home_folder() + "/qmgrs"; }

// Where a queue manager is while it is half created or half deleted. No queue manager's folder has this name.
std::string draft_folder() { return queue_managers_folder() + "/.draft"; }

// One change to the set of queue managers at a time, so a draft that is found here was abandoned.
Status change_queue_managers(const std::function<Status()>& change) {
  const std::string folder = queue_managers_folder();
  TENACE_TRY(make_folders(folder));
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return path_error("open", folder);
  Status status = flock(descriptor, LOCK_EX) == 0 ? remove_tree(draft_folder()) : path_error("lock", folder);
  if (status.ok()) {
    status = change();
    const Status tidied = remove_tree(draft_folder());
    if (status.ok()) status = tidied;
  }
  close(descriptor);
  return status;
}

Status make_folder_with_mode(const std::string& path, mode_t mode) {
  if (mkdir(path.c_str(), 0700) != 0 || chmod(path.c_str(), mode) != 0) return path_error("create", path);
  return {};
}

Status move_queue_manager_folder(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) return path_error("rename " + from + " to", to);
  return posix_file_system().sync_directory(queue_managers_folder());
}

}  // namespace

Status install_queue_manager(const QueueManagerPaths& paths,
                             const std::function<Status(const QueueManagerPaths& draft)>& fill) {
  return change_queue_managers([&]() -> Status {
    if (access(paths.folder.c_str(), F_OK) == 0) {
      return Error{MQRC_OBJECT_ALREADY_EXISTS, "Queue manager " + paths.name + " already exists"};
    }
    const QueueManagerPaths draft{paths.name, draft_folder()};
    // Other users may pass through to the socket, where the queue manager decides who they are.
    TENACE_TRY(make_folder_with_mode(draft.folder, 0711));
    TENACE_TRY(make_folder_with_mode(draft.store(), 0700));
    TENACE_TRY(InstanceLock::acquire(draft));
    TENACE_TRY(fill(draft));
    TENACE_TRY(posix_file_system().sync_directory(draft.folder));
    return move_queue_manager_folder(draft.folder, paths.folder);
  });
}

Status create_queue_manager(const QueueManagerPaths& paths, const NewQueueManager& wanted) {
  return install_queue_manager(paths, [&](const QueueManagerPaths& draft) -> Status {
    ErrorLog log(draft.errors(), system_clock());
    TENACE_TRY(create_store(posix_file_system(), draft.store(), system_random()));
    Host host(draft, log);
    TENACE_TRY(host.engine().recover(wanted.objects));
    TENACE_TRY(host.close());
    if (!wanted.start_scripts.empty()) TENACE_TRY(configure_scripts(draft, wanted.start_scripts));
    log.info("AMQ8001", "Tenace queue manager '" + paths.name + "' created.");
    return {};
  });
}

Status delete_queue_manager(const QueueManagerPaths& paths) {
  return change_queue_managers([&]() -> Status {
    TENACE_ASSIGN(const InstanceLock lock, InstanceLock::acquire(paths));
    TENACE_TRY(move_queue_manager_folder(paths.folder, draft_folder()));
    return default_queue_manager() == paths.name ? remove_tree(default_queue_manager_file()) : Status();
  });
}

Status set_default_queue_manager(const std::string& name) {
  return change_queue_managers(
      [&] { return replace_plain_file(default_queue_manager_file(), name + "\n", Sync::kYes, 0644); });
}

Status change_stopped_queue_manager(const QueueManagerPaths& paths,
                                    const std::function<Status(Engine&)>& change) {
  TENACE_ASSIGN(const InstanceLock lock, InstanceLock::acquire(paths));
  ErrorLog log(paths.errors(), system_clock());
  Host host(paths, log);
  TENACE_TRY(host.engine().recover());
  Status changed = change(host.engine());
  TENACE_TRY(host.close());
  return changed;
}

Result<size_t> restore_default_objects(const QueueManagerPaths& paths) {
  size_t count = 0;
  TENACE_TRY(change_stopped_queue_manager(paths, [&](Engine& engine) -> Status {
    for (Object& object : default_objects(paths.name, system_clock().wall_ms())) {
      // Who may connect is the administrator's decision, not a default to restore.
      if (!object.name().starts_with("SYSTEM.") || object.type() == ObjectType::kQueueManager ||
          object.type() == ObjectType::kChannelRule) {
        continue;
      }
      TENACE_TRY(engine.define(std::move(object)));
      ++count;
    }
    return {};
  }));
  return count;
}

}  // namespace tenace
