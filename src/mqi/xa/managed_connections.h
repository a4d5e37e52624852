#pragma once

#include <memory>
#include <string>

#include "mqi/session/session.h"

// The connections that a transaction manager has opened on this thread, which the application shares.
namespace tenace {

// The one that an unshared MQCONN with this name means; null if there is none. One that has broken is
// replaced, unless the transaction manager has yet to end the branch that it was in.
Result<std::shared_ptr<MqiSession>> find_managed_session(const std::string& queue_manager);

}  // namespace tenace
