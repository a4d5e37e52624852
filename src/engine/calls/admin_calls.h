#pragma once

#include "engine/calls/handles.h"
#include "engine/pubsub/retained_sender.h"

namespace tenace::core {

// The changes that commands make. The calls are as Engine's.
class AdminCalls {
 public:
  AdminCalls(Definitions& definitions, Queues& queues, Handles& handles, Subscriptions& subscriptions,
             RetainedSender& retained, Store& store)
      : catalog_(definitions.catalog()),
        definitions_(definitions),
        queues_(queues),
        handles_(handles),
        subscriptions_(subscriptions),
        retained_(retained),
        store_(store) {}

  Status define(Object object);
  Status remove(ObjectType type, const std::string& name, bool purge, std::string_view cause);
  Status clear_queue(const std::string& name, std::string_view cause);

 private:
  Status define_subscription(Object object, bool is_new);
  Status check_unused(ObjectType type, const std::string& name, bool purge);

  const Catalog& catalog_;
  Definitions& definitions_;
  Queues& queues_;
  Handles& handles_;
  Subscriptions& subscriptions_;
  RetainedSender& retained_;
  Store& store_;
};

}  // namespace tenace::core
