#pragma once

#include <functional>

#include "engine/calls/connections.h"
#include "engine/definitions/lookups.h"

namespace tenace::core {

// Holds a call back while the clusters' repositories are asked about its names.
class ClusterWaits {
 public:
  ClusterWaits(const Catalog& catalog, Connections& connections, Lookups& lookups)
      : catalog_(catalog), connections_(connections), lookups_(lookups) {}

  // For MQOPEN, MQPUT1 and MQPUT. They ask what is not asked yet, whatever they return.
  bool must_hold(ConnectionId id, const OpenRequest& request);
  bool must_hold(ConnectionId id, const OpenRequest& target, const PutRequest& request);
  bool must_hold(ConnectionId id, HandleId handle, const PutRequest& request);

  // Right after one of those has said so. `again` runs from poll(); a put's is given a request that owns its
  // body.
  void hold(ConnectionId id, std::function<void()> again) { lookups_.wait(questions_, id, std::move(again)); }
  void hold(ConnectionId id, const PutRequest& request, std::function<void(const PutRequest&)> again);

 private:
  bool is_worth_waiting(const std::vector<std::string>& questions, const Status& status);

  const Catalog& catalog_;
  Connections& connections_;
  Lookups& lookups_;
  std::vector<std::string> questions_;
};

}  // namespace tenace::core
