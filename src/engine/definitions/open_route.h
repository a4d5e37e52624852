#pragma once

#include <string>
#include <vector>

#include "catalog/resolve.h"
#include "engine/queue/queues.h"

namespace tenace::core {

// The names that a program opened, and where they lead while definitions change.
class OpenRoute {
 public:
  struct Names {
    ObjectType type = ObjectType::kQueue;
    std::string name;
    std::string queue_manager;
    std::string topic_string;
    // Otherwise only the named definition is reached, so it need not lead anywhere.
    bool for_messages = true;
  };

  // See route().status.
  OpenRoute(const Catalog& catalog, const Queues& queues, Names names);

  // Brings route() up to date. Fails for good with 2052 once the queue is deleted, and with 2041 once the
  // names lead elsewhere.
  Status refresh() { return version_ == catalog_->version() && broken_.ok() ? Status() : resolve_again(); }

  // It points into the catalog, so it is valid only after refresh().
  const Route& route() const { return route_; }
  const Names& names() const { return names_; }
  // The local or transmission queue at its end, if any. The owner counts itself in Queue::users.
  Queue* queue() const { return queue_; }

 private:
  Route resolve_names() const;
  Status resolve_again();

  const Catalog* catalog_;
  Names names_;
  Route route_;
  std::vector<const Object*> fixed_steps_;
  uint64_t version_;
  Queue* queue_ = nullptr;
  Status broken_;
};

// Fails with 2051 or 2016 if any definition on the route has the attribute set.
Status check_not_inhibited(const Route& route, Selector inhibit);

}  // namespace tenace::core
