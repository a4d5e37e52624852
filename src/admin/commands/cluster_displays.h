#pragma once

#include <optional>
#include <vector>

#include "admin/handlers.h"
#include "catalog/cluster/record.h"

namespace tenace::admin {

// What a cluster's queue or topic shows beside its attributes.
std::vector<const Attribute*> cluster_fields(Kinds of);

// Lists the queues, topics or proxy subscriptions that the directory has, if the DISPLAY asks for them.
class SharedObjects {
 public:
  explicit SharedObjects(const Request& request);

  // Returns whether there may be more.
  bool add_next(Listing& listing);

 private:
  const Request* request_;
  std::optional<ClusterKey> last_;
};

}  // namespace tenace::admin
