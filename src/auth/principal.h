#pragma once

#include <string>
#include <vector>

namespace tenace {

// Who makes a request, as the queue manager established it.
struct Principal {
  std::string user;
  std::vector<std::string> groups;
  // The user that owns the queue manager, root, or the queue manager itself.
  bool owner = false;
};

}  // namespace tenace
