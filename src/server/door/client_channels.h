#pragma once

#include <optional>

#include "server/door/session.h"

namespace tenace {

// Why the SVRCONN channel that `session` proposed cannot take it as an instance; none if it can.
std::optional<Dismissal> refuse_instance(const SocketSession& session);

}  // namespace tenace
