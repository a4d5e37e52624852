#pragma once

#include <functional>
#include <string>
#include <vector>

#include "admin/command.h"
#include "base/home.h"
#include "server/node/auto_settings.h"

// MQSC that is applied while a queue manager starts.
namespace tenace {

inline constexpr size_t kMaxStartScriptBytes = size_t{16} << 20;

struct StartScript {
  std::string origin;  // Its path, for errors.
  std::string text;
  std::vector<std::pair<std::string, std::string>> inserts;  // Each +NAME+, and what it stands for.
};

// A queue manager whose parts have started, and whose loop does not run yet.
struct StartingManager {
  const admin::QueueManager& manager;
  // Runs it until `finished`. False if another instance took over first; it then never runs again.
  std::function<bool(const std::function<bool()>& finished)> run_until;
};

// Each path is a file, or stands for the *.mqsc files of a folder in the order of their names.
Result<std::vector<StartScript>> read_scripts(const std::vector<std::string>& paths);

// Issues every command, as the owner, before any connection is served, and waits for the answers. Logs each
// failure and warning with its file and line, and returns the first failure.
Status apply_scripts(const StartingManager& starting, const std::vector<StartScript>& scripts);

// crtmqm -ic: the path is read anew at every start.
// In those scripts, +QMNAME+ and the +NAME+ of each variable NAME=VALUE are replaced.
Status configure_scripts(const QueueManagerPaths& paths, const std::string& path,
                         const std::vector<std::string>& variables);
// Those, and what qm.ini adds: its MQSCConfig, its variables and its uniform cluster.
Status apply_configured_scripts(const StartingManager& starting, const QueueManagerPaths& paths,
                                AutoSettings settings);

}  // namespace tenace
