#pragma once

#include <memory>

#include "net/event_loop.h"
#include "net/socket.h"
#include "net/stream.h"

namespace tenace {

// Takes a connected, non-blocking socket. Fails if the peer has already gone.
Result<std::unique_ptr<Stream>> make_socket_stream(EventLoop& loop, SocketHandle socket);

}  // namespace tenace
