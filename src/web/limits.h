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
inline constexpr size_t kMaxAnalyses = 8;  // Runs of explain and audit, and reads of the log, at one time.
inline constexpr int64_t kMaxPageLength = 500;   // Messages.
inline constexpr size_t kMaxShownUsers = 100;    // Of one queue or channel.
inline constexpr size_t kMaxSoughtBytes = 1024;  // In a text to look for.
// So much of a message counts as one step of long work.
inline constexpr size_t kBytesPerStep = 2048;

inline constexpr size_t kMaxScriptCommands = 1000;
inline constexpr size_t kMaxScriptOutputBytes = size_t{1} << 20;

inline constexpr size_t kMaxActionKeyBytes = 128;
inline constexpr size_t kMaxReceipts = 10'000;
inline constexpr size_t kMaxReceiptBytes = size_t{16} << 20;

inline constexpr size_t kMaxRunningJobs = 32;
inline constexpr size_t kMaxRunningJobsPerUser = 8;
inline constexpr size_t kMaxKeptJobs = 256;
inline constexpr size_t kMaxKeptCountsPerUser = 8;
inline constexpr size_t kMaxChosenMessages = 1000;
inline constexpr size_t kMaxGroupsInJob = 100'000;
inline constexpr size_t kMaxMessagesInGroup = 10'000;
inline constexpr size_t kMaxCountedReasons = 100;
inline constexpr size_t kJobStepsPerTurn = 16;
inline constexpr size_t kMessagesPerCommit = 500;
inline constexpr size_t kBytesPerCommit = size_t{8} << 20;
inline constexpr int64_t kJobAnswerMs = 300;
inline constexpr int64_t kJobPatienceMs = 15'000;
inline constexpr int64_t kJobReportLifeMs = 3'600'000;

inline constexpr int64_t kTrendIntervalMs = 10'000;
inline constexpr size_t kTrendTicks = 360;
inline constexpr size_t kMaxTrendSamples = 500'000;  // Of 28 bytes.

}  // namespace tenace::web
