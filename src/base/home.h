#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// Where queue managers live.
namespace tenace {

// $TENACE_HOME, else $XDG_DATA_HOME/tenace, else ~/.local/share/tenace. Always absolute.
std::string home_folder();

struct QueueManagerPaths {
  std::string name;
  std::string folder;

  std::string store() const { return folder + "/store"; }
  // It can be longer than a sockaddr_un allows.
  std::string socket() const { return folder + "/socket"; }
  std::string shared_socket() const { return folder + "/socket-shared"; }  // Hands out shared memory.
  std::string group_socket() const { return folder + "/socket-group"; }    // Tells the status of its group.
  std::string lock() const { return folder + "/lock"; }
  std::string last_status() const { return folder + "/status.json"; }
  std::string start_scripts() const { return folder + "/start-scripts"; }  // From crtmqm -ic and -iv.
  std::string errors() const { return folder + "/errors"; }
  std::string error_log() const { return errors() + "/AMQERR01.LOG"; }
};

// Where a queue manager of this name is, or would be: HOME/qmgrs/NAME, with '&' for each '/' and '!' for a
// leading '.'. Fails with 2058 for a name that is not valid.
Result<QueueManagerPaths> queue_manager_paths(std::string_view name);

// One that exists; an empty name means the default queue manager. Fails with 2058, or with 2035 if this user
// may not look.
Result<QueueManagerPaths> find_queue_manager(std::string_view name);

// Sorted.
Result<std::vector<std::string>> queue_manager_names();

// Empty if there is none. The file holds the name and a line end.
std::string default_queue_manager();
std::string default_queue_manager_file();

}  // namespace tenace
