#include "message/persistence.h"

namespace tenace {

std::string describe_source(const ResolvedPersistence& persistence) {
  const auto taken_from = [&](const std::string& kind) {
    return "taken from DEFPSIST of " + kind + "(" + persistence.name + ")";
  };
  switch (persistence.decider) {
    case Decider::kApplication:
      return "set by the application";
    case Decider::kLocalQueue:
      return taken_from("QLOCAL");
    case Decider::kAliasQueue:
      return taken_from("QALIAS");
    case Decider::kRemoteQueue:
      return taken_from("QREMOTE");
    case Decider::kQueueManagerAlias:
      return taken_from("queue-manager alias QREMOTE");
    case Decider::kTransmissionQueue:
      return taken_from("transmission queue QLOCAL");
    case Decider::kClusterQueue:
      return taken_from("QCLUSTER");
    case Decider::kTopic:
      return taken_from("TOPIC");
    case Decider::kChannel:
      return "received over channel " + persistence.name;
    case Decider::kQueueManager:
      break;
  }
  return "set by the queue manager";
}

}  // namespace tenace
