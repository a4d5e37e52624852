#pragma once

#include <functional>
#include <memory>

#include "admin/group_status.h"
#include "base/home.h"
#include "net/acceptor.h"

// A replica has no doors, so every instance of a group tells its status at a socket of its own: it writes
// JSON to whoever connects, and closes.
namespace tenace {

Result<std::unique_ptr<Acceptor>> serve_group_status(EventLoop& loop, const QueueManagerPaths& paths,
                                                     std::function<GroupStatus()> status);

// Fails with 2059 if no instance runs there, and with 2009 if it does not answer in a few seconds.
Result<GroupStatus> fetch_group_status(const QueueManagerPaths& paths);

}  // namespace tenace
