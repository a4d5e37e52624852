#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "auth/principal.h"
#include "base/executor.h"

namespace tenace {

class Engine;

// The process's own account. The first call looks it up, and may wait for that.
const Principal& owning_account();

// From a name or a user id to a principal with its groups. A name is first looked for among the queue
// manager's own users, and then among the operating system's. One that neither knows is a principal with no
// groups.
class Accounts {
 public:
  using Found = std::function<void(Principal)>;

  // The first in a process looks up the process's own account, and may wait for that.
  Accounts(const Engine& engine, Executor& executor);

  // `done` runs once, on the engine thread, perhaps at once.
  void find(const std::string& name, Found done);
  void find(uid_t user_id, gid_t group_id, Found done);

  // For a caller that cannot wait once it needs the principal: recall() gives what the last refresh() found.
  void refresh(const std::string& name, std::function<void()> done);
  std::optional<Principal> recall(const std::string& name) const;

 private:
  const Engine& engine_;
  Executor& executor_;
  std::map<std::string, Principal> refreshed_;
};

}  // namespace tenace
