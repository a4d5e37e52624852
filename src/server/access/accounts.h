#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "auth/principal.h"
#include "base/executor.h"

namespace tenace {

class Engine;

// From a name or a user id to a principal with its groups. A name is first looked for among the queue
// manager's own users, and then among the operating system's. One that neither knows is a principal with no
// groups.
class Accounts {
 public:
  using Found = std::function<void(Principal)>;

  Accounts(const Engine& engine, Executor& executor) : engine_(engine), executor_(executor) {}

  // `done` runs once, on the engine thread, perhaps at once.
  void find(const std::string& name, Found done);
  void find(uid_t user_id, gid_t group_id, Found done);
  // It may wait for a directory service, so it is for names that an administrator gave, and for rare events.
  Principal find_now(const std::string& name) const;

 private:
  const Engine& engine_;
  Executor& executor_;
};

}  // namespace tenace
