#include "server/runtime/lifecycle.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "base/byte_io.h"
#include "server/leader/leading_engine.h"
#include "server/runtime/error_log.h"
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

constexpr size_t kMaxInitialObjectsBytes = size_t{16} << 20;

std::string initial_objects_path(const QueueManagerPaths& paths) { return paths.folder + "/initial-objects"; }

Status use_lone_engine(const QueueManagerPaths& paths, Logger& log, const std::vector<Object>& initial,
                       const std::function<Status(Engine&)>& use) {
  TENACE_ASSIGN(const auto node, Node::open(paths, log));
  LeadingEngine leading(*node);
  TENACE_TRY(leading.engine().recover(initial));
  Status used = use(leading.engine());
  TENACE_TRY(leading.close());
  leading.detach();
  TENACE_TRY(node->close());
  return used;
}

Status fill_instance(const QueueManagerPaths& draft, const NewQueueManager& wanted) {
  std::string objects;
  for (const Object& object : wanted.objects) ByteWriter(objects).counted(object.encode());
  TENACE_TRY(replace_plain_file(initial_objects_path(draft), objects, Sync::kYes));
  TENACE_TRY(replace_plain_file(qm_ini_path(draft), wanted.group_ini, Sync::kYes));
  return create_blank_store(posix_file_system(), draft.store(), system_random());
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
    if (wanted.group_ini.empty()) {
      TENACE_TRY(create_store(posix_file_system(), draft.store(), system_random()));
      TENACE_TRY(use_lone_engine(draft, log, wanted.objects, [](Engine&) { return Status(); }));
    } else {
      TENACE_TRY(fill_instance(draft, wanted));
    }
    if (!wanted.more_ini.empty()) {
      const std::string stanza = "AutoConfig:\n   IniConfig=" + wanted.more_ini + "\n";
      TENACE_TRY(replace_plain_file(qm_ini_path(draft), stanza + wanted.group_ini, Sync::kYes));
    }
    if (!wanted.start_scripts.empty() || !wanted.variables.empty())
      TENACE_TRY(configure_scripts(draft, wanted.start_scripts, wanted.variables));
    log.info("AMQ8001", "Tenace queue manager '" + paths.name + "' created.");
    return {};
  });
}

Result<std::vector<Object>> read_initial_objects(const QueueManagerPaths& paths) {
  const std::string path = initial_objects_path(paths);
  if (access(path.c_str(), F_OK) != 0) return default_objects(paths.name, system_clock().wall_ms());
  TENACE_ASSIGN(const std::string bytes, read_plain_file(path, kMaxInitialObjectsBytes));
  std::vector<Object> objects;
  for (ByteReader reader(bytes); objects.empty() || reader.remaining() > 0;) {
    Result<Object> object = Object::decode(reader.counted());
    if (!object.ok())
      return Error{object.reason(), path + " is damaged. It matters only to a new group: remove it"};
    objects.push_back(std::move(*object));
  }
  return objects;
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
  if (!configured_instance(paths).empty()) {
    return Error{
        MQRC_Q_MGR_NOT_AVAILABLE,
        paths.name + " is replicated, so this works only through its active instance, while that runs"};
  }
  ErrorLog log(paths.errors(), system_clock());
  return use_lone_engine(paths, log, {}, change);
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
