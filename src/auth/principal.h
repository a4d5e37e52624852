#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tenace {

// Who makes a request, as the queue manager established it.
struct Principal {
  std::string user;
  std::vector<std::string> groups;
  // The user that owns the queue manager, root, or the queue manager itself.
  bool owner = false;
  // A message channel with no MCAUSER. It may use every queue but the command, initiation and state queues.
  bool channel_agent = false;
  // For the history of changes: the way that its commands come, as an MQEVO_*, and from where.
  int32_t origin = 0;
  std::string place;
};

}  // namespace tenace
