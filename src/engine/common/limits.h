#pragma once

#include <cstddef>
#include <cstdint>

namespace tenace::core {

inline constexpr int kMaxPriority = 9;
inline constexpr size_t kMaxSelectorsPerCall = 256;
inline constexpr size_t kMaxGetsPerHandle = 64;
inline constexpr size_t kMaxDefaultedPutKeys = 10'000;
inline constexpr size_t kMaxSubscriptions = 100'000;
inline constexpr size_t kMaxDynamicQueues = 100'000;
inline constexpr size_t kMaxBranches = 10'000;  // Of XA transactions, in any state.

// A refusal is logged at most this often for one cause, so that a looping program cannot flood the log.
inline constexpr int64_t kRepeatLogIntervalMs = 10'000;
inline constexpr size_t kMaxRememberedLogEntries = 1'000;

inline constexpr int64_t kStoreTickIntervalMs = 1'000;
// A crash raises the BackoutCount of a message that was got at least this long before it.
inline constexpr int64_t kHardenDelayMs = 100;
// Expired messages that no get has met are removed this long after the first of them expired.
inline constexpr int64_t kExpirySweepDelayMs = 5'000;

}  // namespace tenace::core
