#pragma once

#include <cstddef>
#include <cstdint>

#include "base/result.h"

namespace tenace {

// What one socket may hold before the server stops reading it.
inline constexpr size_t kMaxQueuedCalls = 64;
inline constexpr size_t kMaxSessionBacklogBytes = size_t{1} << 20;
// A get always has memory for a message up to this size.
inline constexpr size_t kMaxUnclaimedMessageBytes = size_t{32} << 10;
// The get of a longer message, outside syncpoint, is committed only once the peer has taken nearly all of it.
inline constexpr size_t kMaxUnheldMessageBytes = size_t{32} << 10;
// A peer that leaves no more than this unread has not stalled.
inline constexpr size_t kMaxPatientBytes = size_t{64} << 10;
inline constexpr uint32_t kMaxConversationsPerSocket = 1000;
// Time-outs and heartbeats are counted in sweeps, so a pause of the server itself times no peer out.
inline constexpr int64_t kSweepMs = 250;

// A session that has nothing under way is swept this seldom, unless a time-out of its own is nearer.
inline constexpr uint64_t kMaxSweepsAtRest = 40;

struct DoorLimits {
  size_t connections = 5000;  // MQI connections, local and client together.
  // Sockets, whatever they carry. TCP gets fewer, so that commands still get in.
  size_t sockets = 0;
  size_t tcp_sockets = 0;
  // What the store may keep open for gets, out of the descriptors that no socket can have.
  size_t open_segments = 1;
  // For calls that have arrived in part or wait their turn, and for replies that wait for their reader.
  size_t memory_bytes = size_t{512} << 20;
  // For a negotiation to end, and for a begun call or reply to move on.
  int64_t stall_ms = 20'000;
};

// The defaults, changed by TENACE_MAX_CONNECTIONS, TENACE_CONNECTION_MEMORY_MIB and TENACE_STALL_SECONDS, and
// lowered so that sockets leave the store its share of the `descriptors` that the process may open.
Result<DoorLimits> door_limits(size_t descriptors);

}  // namespace tenace
