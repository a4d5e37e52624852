#pragma once

#include <string_view>

#include "base/result.h"

// What a session refuses before the engine sees a call.
namespace tenace {

class SocketSession;

// 2202 if the channel is quiescing and the call asks to fail then.
Status check_quiescing(const SocketSession& session, bool fail_if_quiescing);
// 2010, logged and counted, if the channel's MAXMSGL is below `length`. SIZE_MAX stands for an unknown
// excess.
Status check_length(const SocketSession& session, size_t length, std::string_view what);
// 2071, logged.
Error memory_shortage(const SocketSession& session);
// Logs a call that is refused because Tenace does not have what it asks for.
void log_unsupported(const SocketSession& session, std::string_view what);

}  // namespace tenace
