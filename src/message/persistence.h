#pragma once

#include <cstdint>
#include <string>

namespace tenace {

// The values of MQMD.Persistence that a message can have. "As queue default" is a request, not one of them.
enum class Persistence : uint8_t { kNotPersistent = 0, kPersistent = 1 };

// Who decided. The numbers are stored.
enum class Decider : uint8_t {
  kApplication = 0,
  kLocalQueue = 1,
  kAliasQueue = 2,
  kRemoteQueue = 3,
  kQueueManagerAlias = 4,
  kTransmissionQueue = 5,
  kChannel = 6,  // Decided at another queue manager, and received over the named channel.
  kTopic = 7,
  kQueueManager = 8,  // A message that the queue manager made, such as a trigger message.
  kClusterQueue = 9,  // The instance at another member. Its name is QUEUE@MEMBER.
};
inline constexpr Decider kLastDecider = Decider::kClusterQueue;

struct ResolvedPersistence {
  Persistence value = Persistence::kNotPersistent;
  Decider decider = Decider::kApplication;
  std::string name;  // Of the definition or channel; empty for the application.

  bool persistent() const { return value == Persistence::kPersistent; }
  bool operator==(const ResolvedPersistence&) const = default;
};

// "set by the application", "taken from DEFPSIST of QALIAS(PAY)" or "received over channel A.TO.B".
std::string describe_source(const ResolvedPersistence& persistence);

}  // namespace tenace
