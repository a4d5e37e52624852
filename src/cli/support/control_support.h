#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "auth/principal.h"
#include "base/home.h"
#include "cli/support/arguments.h"
#include "server/runtime/runtime.h"
#include "server/runtime/spawn.h"

// What the commands that create, start, stop and list queue managers share.
namespace tenace {

class Engine;

// The exit codes of IBM's control commands.
enum ControlExit : int {
  kExitRunning = 5,
  kExitAlreadyExists = 8,
  kExitUnknownQueueManager = 16,
  kExitBadParameter = 39,
  kExitNotAvailable = 40,
  kExitStopping = 49,
  kExitNoStorage = 69,
  kExitUnexpected = 71,
  kExitBadName = 72,
  kExitStartedAsReplica = 94,
  kExitNotAuthorized = 119,
};

// Prints the error under its AMQ message id, and returns the exit code for it.
int report_control_error(const Error& error);

// The queue manager, or the exit code after its absence was reported.
struct Located {
  std::optional<QueueManagerPaths> paths;
  int exit_code = 0;
};
Located locate_queue_manager(const std::string& name);

// In dspmq's words. A user who may not read the lock file asks the queue manager.
std::string describe_state(const QueueManagerPaths& paths);

// Asks the verb if the queue manager runs, and otherwise opens its store for `ask_stopped`.
using StoppedQuestion = std::function<Result<std::vector<std::string>>(Engine&, const Principal& owner)>;
Result<std::vector<std::string>> ask_running_or_stopped(const std::string& name, const std::string& verb,
                                                        const std::vector<std::string>& words,
                                                        const StoppedQuestion& ask_stopped);

// "Tenace queue manager 'QM1'".
std::string queue_manager_title(const std::string& name);

// For -z, and for a process that leaves its terminal.
void discard_output(int descriptor);
void silence_all_output();

inline constexpr char kAllowServicesHelp[] = "Let SERVICE objects run their programs, as this user";

// As one word for a POSIX shell.
std::string shell_quoted(const std::string& text);

// The flag --body-cache.
class BodyCacheOption {
 public:
  explicit BodyCacheOption(Arguments& arguments);
  // After parsing. An exit code if the size is not valid.
  std::optional<int> apply_to(ServeOptions& options) const;
  const std::optional<std::string>& text() const { return text_; }

 private:
  Arguments& arguments_;
  std::optional<std::string> text_;
};

// Sends the verb "stop". The answer says what the stop will drop.
Result<std::string> request_stop(const std::string& name, std::vector<std::string> args);

// Runs the queue manager until it stops, and returns the exit code.
int serve_and_report(const QueueManagerPaths& paths, const ServeOptions& options);

}  // namespace tenace
