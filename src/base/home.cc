#include "base/home.h"

#include <dirent.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <climits>

#include "base/environment.h"
#include "base/text.h"

namespace tenace {
namespace {

std::string user_home() {
  if (std::string home = environment("HOME"); !home.empty()) return home;
  passwd entry{};
  passwd* found = nullptr;
  char strings[4096];
  getpwuid_r(geteuid(), &entry, strings, sizeof strings, &found);
  return found != nullptr ? found->pw_dir : "";
}

std::string folder_name_of(std::string name) {
  std::replace(name.begin(), name.end(), '/', '&');
  if (name.starts_with('.')) name[0] = '!';
  return name;
}

std::string name_of_folder(std::string folder) {
  std::replace(folder.begin(), folder.end(), '&', '/');
  if (folder.starts_with('!')) folder[0] = '.';
  return folder;
}

}  // namespace

std::string home_folder() {
  std::string home = environment("TENACE_HOME");
  if (home.empty()) {
    const std::string data = environment("XDG_DATA_HOME");
    return (data.starts_with('/') ? data : user_home() + "/.local/share") + "/tenace";
  }
  char current[PATH_MAX];
  if (!home.starts_with('/') && getcwd(current, sizeof current) != nullptr) return current + ("/" + home);
  return home;
}

Result<QueueManagerPaths> queue_manager_paths(std::string_view name) {
  if (!is_object_name(name)) {
    return Error{MQRC_Q_MGR_NAME_ERROR, "'" + printable(name) +
                                            "' is not a queue manager name: use 1 to 48 characters from "
                                            "A-Z a-z 0-9 . / _ %"};
  }
  return QueueManagerPaths{std::string(name), home_folder() + "/qmgrs/" + folder_name_of(std::string(name))};
}

Result<QueueManagerPaths> find_queue_manager(std::string_view name) {
  const std::string wanted = name.empty() ? default_queue_manager() : std::string(name);
  if (wanted.empty()) {
    return Error{MQRC_Q_MGR_NAME_ERROR,
                 "No queue manager was named, and " + home_folder() + " has no default one (crtmqm -q)"};
  }
  TENACE_ASSIGN(QueueManagerPaths paths, queue_manager_paths(wanted));
  struct stat found{};
  const bool exists = stat(paths.folder.c_str(), &found) == 0;
  if (exists && S_ISDIR(found.st_mode)) return paths;
  if (!exists && errno == EACCES)
    return Error{MQRC_NOT_AUTHORIZED, "This user may not reach " + paths.folder};
  return Error{MQRC_Q_MGR_NAME_ERROR, "There is no queue manager " + wanted + " in " + home_folder() +
                                          "; dspmq lists those there, and crtmqm creates one"};
}

Result<std::vector<std::string>> queue_manager_names() {
  const std::string path = home_folder() + "/qmgrs";
  std::vector<std::string> names;
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) {
    if (errno == ENOENT) return names;
    return Error{MQRC_RESOURCE_PROBLEM, "Cannot read " + path + ": " + std::strerror(errno)};
  }
  while (const dirent* entry = readdir(folder)) {
    if (entry->d_name[0] == '.') continue;  // Half created or half deleted.
    std::string name = name_of_folder(entry->d_name);
    if (find_queue_manager(name).ok()) names.push_back(std::move(name));
  }
  closedir(folder);
  std::sort(names.begin(), names.end());
  return names;
}

std::string default_queue_manager_file() { return home_folder() + "/default"; }

std::string default_queue_manager() {
  std::FILE* file = std::fopen(default_queue_manager_file().c_str(), "re");
  if (file == nullptr) return "";
  char line[MQ_Q_MGR_NAME_LENGTH + 2];
  const size_t length = std::fread(line, 1, sizeof line, file);
  std::fclose(file);
  return std::string(trim({line, length}));
}

}  // namespace tenace
