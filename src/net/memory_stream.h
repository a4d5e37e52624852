#pragma once

#include <memory>

#include "net/event_loop.h"
#include "net/socket.h"
#include "net/stream.h"

namespace tenace {

inline constexpr size_t kMaxMemoryStreams = 256;

// The server's end of a local connection over SharedRings. It takes an accepted Unix socket. It fails, and
// closes that, past kMaxMemoryStreams or if the memory cannot be had.
Result<std::unique_ptr<Stream>> make_memory_stream(EventLoop& loop, SocketHandle socket);

}  // namespace tenace
