#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// The vocabulary of X/Open XA, by which a transaction manager drives a queue manager's work.
namespace tenace::xa {

inline constexpr size_t kMaxXidPartBytes = 64;
inline constexpr int32_t kNullFormat = -1;

// Names one branch of a global transaction.
struct Xid {
  int32_t format = kNullFormat;
  std::string transaction;  // The gtrid.
  std::string branch;       // The bqual.

  bool valid() const {
    return format != kNullFormat && !transaction.empty() && transaction.size() <= kMaxXidPartBytes &&
           branch.size() <= kMaxXidPartBytes;
  }
  auto operator<=>(const Xid&) const = default;
};

// In the order of their segment types.
enum class Verb : uint8_t {
  kStart,
  kEnd,
  kOpen,
  kClose,
  kPrepare,
  kCommit,
  kRollback,
  kForget,
  kRecover,
  kComplete
};

inline constexpr uint32_t kMigrate = 0x00100000;
inline constexpr uint32_t kJoin = 0x00200000;
inline constexpr uint32_t kEndScan = 0x00800000;
inline constexpr uint32_t kStartScan = 0x01000000;
inline constexpr uint32_t kSuspend = 0x02000000;
inline constexpr uint32_t kSuccess = 0x04000000;
inline constexpr uint32_t kResume = 0x08000000;
inline constexpr uint32_t kNoWait = 0x10000000;
inline constexpr uint32_t kFail = 0x20000000;
inline constexpr uint32_t kOnePhase = 0x40000000;

// What a verb returns.
inline constexpr int32_t kOk = 0;
inline constexpr int32_t kReadOnly = 3;
inline constexpr int32_t kHeuristicRollback = 6;
inline constexpr int32_t kHeuristicCommit = 7;
inline constexpr int32_t kNoMigrate = 9;
inline constexpr int32_t kRolledBack = 100;
inline constexpr int32_t kManagerError = -3;  // XAER_RMERR
inline constexpr int32_t kUnknownXid = -4;    // XAER_NOTA
inline constexpr int32_t kInvalid = -5;
inline constexpr int32_t kWrongState = -6;   // XAER_PROTO
inline constexpr int32_t kUnavailable = -7;  // XAER_RMFAIL
inline constexpr int32_t kDuplicateXid = -8;
inline constexpr int32_t kOutside = -9;

struct Request {
  Verb verb = Verb::kOpen;
  uint32_t flags = 0;
  Xid xid;           // For every verb but open, close, recover and complete.
  int32_t room = 0;  // For recover: how many XIDs the caller takes.
};

struct Reply {
  int32_t result = kOk;  // Of a recover that succeeds, the number of XIDs.
  std::vector<Xid> xids;
};

}  // namespace tenace::xa
