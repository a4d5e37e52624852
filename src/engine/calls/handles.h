#pragma once

#include <unordered_map>

#include "engine/calls/call_monitor.h"
#include "engine/consume/consumers.h"
#include "engine/events/triggers.h"

namespace tenace::core {

// Opens and closes handles, and knows which definitions they use.
class Handles {
 public:
  Handles(Definitions& definitions, Queues& queues, Producer& producer, Consumers& consumers,
          Subscriptions& subscriptions, Triggers& triggers, Guard& guard, CallMonitor& monitor)
      : catalog_(definitions.catalog()),
        definitions_(definitions),
        queues_(queues),
        producer_(producer),
        consumers_(consumers),
        subscriptions_(subscriptions),
        triggers_(triggers),
        guard_(guard),
        monitor_(monitor) {}

  // With every check of an MQOPEN.
  Result<Handle*> open(Connection& connection, const OpenRequest& request);
  // Fails with 2017 unless the connection may have `count` more.
  Status check_room(const Connection& connection, size_t count = 1) const;
  // For a handle that the caller has checked, and whose route resolved.
  Handle& adopt(Connection& connection, Handle handle, MessageSelector selector = {});
  // It deletes the temporary queue that the handle created, and ends its non-durable subscription.
  void close(Connection& connection, Handle& handle);

  // Whether any handle's route passes through the object. A topic is never in use.
  bool uses(const Object& object) const;
  // The queue and queue manager for ResolvedQName and ResolvedQMgrName.
  std::pair<std::string, std::string> resolved_names(const Handle& handle) const;

 private:
  Result<Handle*> try_to_open(Connection& connection, const OpenRequest& request);
  Status check_route(const Principal& principal, const OpenRequest& request, const Route& route);
  void leave_queue(const Handle& handle, Queue& queue);

  const Catalog& catalog_;
  Definitions& definitions_;
  Queues& queues_;
  Producer& producer_;
  Consumers& consumers_;
  Subscriptions& subscriptions_;
  Triggers& triggers_;
  Guard& guard_;
  CallMonitor& monitor_;
  std::unordered_map<const Object*, int32_t> pins_;
};

}  // namespace tenace::core
