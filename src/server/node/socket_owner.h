#pragma once

#include <cstdint>

#include "base/result.h"
#include "net/address.h"

namespace tenace {

// The user who holds the other end of a TCP connection on loopback. It does not block. Fails with 2035 if
// that end is not yet accepted or already closed, or if the kernel will not say.
Result<uint32_t> loopback_peer_user(const Peer& peer);

}  // namespace tenace
