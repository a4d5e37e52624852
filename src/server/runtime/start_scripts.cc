#include "server/runtime/start_scripts.h"

#include <unistd.h>

#include <climits>

#include "base/file_system.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

std::string configured_scripts_file(const QueueManagerPaths& paths) {
  return paths.folder + "/start-scripts";
}

}  // namespace

Result<std::vector<StartScript>> read_scripts(const std::string& path) {
  std::vector<std::string> files = {path};
  if (const auto names = posix_file_system().list(path); names.ok()) {
    files.clear();
    for (const std::string& name : *names) {
      if (name.ends_with(".mqsc")) files.push_back(path + "/" + name);
    }
  }
  std::vector<StartScript> scripts;
  for (const std::string& file : files) {
    TENACE_ASSIGN(std::string text, read_plain_file(file, kMaxStartScriptBytes));
    scripts.push_back({file, std::move(text)});
  }
  return scripts;
}

Status apply_scripts(Context&, const std::vector<StartScript>&) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED, "This build cannot run MQSC"};
}

Status configure_scripts(const QueueManagerPaths& paths, const std::string& path) {
  char current[PATH_MAX];
  if (!path.starts_with('/') && getcwd(current, sizeof current) == nullptr) return path_error("find", path);
  const std::string absolute = path.starts_with('/') ? path : current + ("/" + path);
  return replace_plain_file(configured_scripts_file(paths), absolute, Sync::kYes);
}

Status apply_configured_scripts(Context& context) {
  const std::string file = configured_scripts_file(context.paths);
  if (access(file.c_str(), F_OK) != 0) return {};
  TENACE_ASSIGN(const std::string path, read_plain_file(file, PATH_MAX));
  TENACE_ASSIGN(const auto scripts, read_scripts(std::string(trim(path))));
  return apply_scripts(context, scripts);
}

}  // namespace tenace
