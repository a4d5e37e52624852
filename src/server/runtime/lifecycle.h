#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/home.h"
#include "catalog/object.h"

// Creating and deleting queue managers. However either is interrupted, the queue manager is whole or absent.
namespace tenace {

// `fill` writes the store and any other files into a draft folder, which then takes its place. Fails with
// 2100 if the queue manager exists.
Status install_queue_manager(const QueueManagerPaths& paths,
                             const std::function<Status(const QueueManagerPaths& draft)>& fill);

struct NewQueueManager {
  std::vector<Object> objects;  // default_objects(), perhaps changed.
  std::string start_scripts;    // A file or folder of MQSC to apply at every start; may be empty.
  // The text of qm.ini for an instance of a group; otherwise empty. Its store starts blank, and the objects
  // count only if it is the first to lead.
  std::string group_ini;
  std::vector<std::string> variables;  // NAME=VALUE, for the scripts.
  std::string more_ini;                // A file or folder of stanzas to read at every start; may be empty.
};
Status create_queue_manager(const QueueManagerPaths& paths, const NewQueueManager& wanted);

// What an instance gives its group, if that has no definitions yet.
Result<std::vector<Object>> read_initial_objects(const QueueManagerPaths& paths);

// Fails with 2042 if it is running.
Status delete_queue_manager(const QueueManagerPaths& paths);

Status set_default_queue_manager(const std::string& name);

class Engine;

// Recovers a queue manager that is not running, lets `change` use its engine, and stops it cleanly. It
// refuses an instance of a group.
Status change_stopped_queue_manager(const QueueManagerPaths& paths,
                                    const std::function<Status(Engine&)>& change);

// Defines the SYSTEM objects of a stopped queue manager afresh, and says how many there are.
Result<size_t> restore_default_objects(const QueueManagerPaths& paths);

}  // namespace tenace
