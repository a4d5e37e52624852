#pragma once

#include "engine/calls/connections.h"

namespace tenace::core {

// MQINQ and MQSET.
class AttributeCalls {
 public:
  AttributeCalls(Connections& connections, Definitions& definitions, const Clock& clock)
      : connections_(connections), definitions_(definitions), clock_(clock) {}

  Result<InquireReply> inquire(ConnectionId id, HandleId handle_id, const std::vector<int32_t>& selectors);
  Status set(ConnectionId id, HandleId handle_id, const Attributes& values);

 private:
  Result<Handle*> handle_for(ConnectionId id, HandleId handle_id, int32_t option, size_t selectors);

  Connections& connections_;
  Definitions& definitions_;
  const Clock& clock_;
};

}  // namespace tenace::core
