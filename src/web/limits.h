#pragma once

#include <cstddef>
#include <cstdint>

#include "message/message.h"

namespace tenace::web {

// The request line and all headers together.
inline constexpr size_t kMaxHeadBytes = size_t{32} << 10;
inline constexpr size_t kMaxHeaders = 100;
// A body is read only after the login was checked, except for that of a login.
inline constexpr size_t kMaxLoginBodyBytes = size_t{4} << 10;
inline constexpr size_t kMaxCommandBodyBytes = size_t{128} << 10;
inline constexpr size_t kMaxMessageBodyBytes = kMaxMessageBytes;
// The bodies of all requests and responses that are under way.
inline constexpr size_t kMaxHeldBytes = size_t{256} << 20;

// The get of a longer message is committed only once the client has taken nearly all of it.
inline constexpr size_t kMaxSmallMessageBytes = size_t{64} << 10;

inline constexpr size_t kMaxHttpConnections = 512;
inline constexpr size_t kMaxWaitingGets = 384;  // Fewer, so that other requests still get in.
inline constexpr int64_t kMaxWaitMs = 600'000;
// For a request's head to arrive, from its first byte; for a body to move by kMinProgressBytes.
inline constexpr int kStallSeconds = 20;
inline constexpr size_t kMinProgressBytes = size_t{16} << 10;
inline constexpr int kIdleSeconds = 60;

inline constexpr size_t kMaxLogins = 10'000;
inline constexpr size_t kMaxLoginsPerUser = 1000;
inline constexpr int64_t kCookieLifeMs = 2 * 3'600'000;

inline constexpr int64_t kMaxListedItems = 10'000;
inline constexpr size_t kMaxShownBodyBytes = size_t{1} << 20;
inline constexpr size_t kMaxAnalyses = 8;  // Runs of explain and audit at one time.

}  // namespace tenace::web
