#pragma once

#include "engine/calls/connections.h"

namespace tenace::core {

// MQOPEN and MQCLOSE.
class ObjectCalls {
 public:
  ObjectCalls(Connections& connections, Handles& handles, Definitions& definitions,
              Subscriptions& subscriptions, Guard& guard, CallMonitor& monitor)
      : connections_(connections),
        handles_(handles),
        definitions_(definitions),
        subscriptions_(subscriptions),
        guard_(guard),
        monitor_(monitor) {}

  Result<OpenReply> open(ConnectionId id, const OpenRequest& request);
  Outcome close(ConnectionId id, HandleId handle_id, int32_t options);

 private:
  Status close_subscription(Connection& connection, Handle& handle, int32_t options);
  Status delete_on_close(const Connection& connection, const Handle& handle, int32_t options);

  Connections& connections_;
  Handles& handles_;
  Definitions& definitions_;
  Subscriptions& subscriptions_;
  Guard& guard_;
  CallMonitor& monitor_;
};

}  // namespace tenace::core
