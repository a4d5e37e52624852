#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cli/private/private_home.h"
#include "server/runtime/start_scripts.h"

namespace tenace {

// The queue manager of `tenace run`.
class PrivateManager {
 public:
  using Variables = std::vector<std::pair<std::string, std::string>>;

  // Creates it in `home`, and returns when it serves. It fails if a command of the scripts does. The process
  // must have no other thread.
  static Result<PrivateManager> start(PrivateHome& home, const std::string& name,
                                      const std::vector<StartScript>& scripts, bool allow_services);

  // What a program needs in its environment to use it.
  const Variables& variables() const { return variables_; }
  void set_variables() const;
  // The last errors in its log.
  std::vector<std::string> logged_errors() const;

 private:
  // Bound and never listening, so that nothing else is given the port while the queue manager is down.
  struct Port {
    static Result<Port> reserve();
    SocketHandle socket;
    std::string number;
  };

  QueueManagerPaths paths_;
  Port port_, http_port_;
  Variables variables_;
};

// For the commands that run under `tenace run`. It fails elsewhere.
Result<QueueManagerPaths> find_private_manager();
// No other crash or restart begins while the result lasts.
SocketHandle await_turn_to_end(const QueueManagerPaths& paths);
// Starts it as it first ran, and returns when it serves.
Status start_private_manager_again(const QueueManagerPaths& paths);

}  // namespace tenace
