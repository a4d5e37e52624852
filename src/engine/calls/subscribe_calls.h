#pragma once

#include "engine/calls/connections.h"
#include "engine/pubsub/retained_sender.h"

namespace tenace::core {

// MQSUB and MQSUBRQ.
class SubscribeCalls {
 public:
  SubscribeCalls(const Catalog& catalog, Connections& connections, Handles& handles, Queues& queues,
                 Subscriptions& subscriptions, RetainedSender& retained, Guard& guard, CallMonitor& monitor,
                 IdSource& ids, Completions& completions, Store& store, const Clock& clock)
      : catalog_(catalog),
        connections_(connections),
        handles_(handles),
        queues_(queues),
        subscriptions_(subscriptions),
        retained_(retained),
        guard_(guard),
        monitor_(monitor),
        ids_(ids),
        completions_(completions),
        store_(store),
        clock_(clock) {}

  void subscribe(ConnectionId id, const SubscribeRequest& request, std::function<void(SubscribeReply)> done);
  void request_retained(ConnectionId id, HandleId handle_id, int32_t options,
                        std::function<void(RetainedReply)> done);

 private:
  // Creates, alters or only finds it.
  Result<Subscription*> obtain(Connection& connection, const SubscribeRequest& request, bool& at_destination);
  Result<Object> create(const Principal& principal, const SubscriptionFields& fields);
  Status check_can_resume(const Principal& principal, const SubscribeRequest& request,
                          const Subscription& existing);
  Status set_destination(Connection& connection, const Principal& principal, const SubscribeRequest& request,
                         Object& subscription);
  Result<SubscribeReply> attach(Connection& connection, const SubscribeRequest& request,
                                Subscription& subscription);
  Result<SubscribeReply> join_readers(ConnectionId id, const SubscribeRequest& request);
  HandleId open_managed_queue(Connection& connection, const Object& subscription, bool as_creator);
  Result<HandleId> open_provided_queue(Connection& connection, const SubscribeRequest& request,
                                       const Object& subscription);
  Result<const Subscription*> subscription_behind(ConnectionId id, HandleId handle_id, int32_t options);

  const Catalog& catalog_;
  Connections& connections_;
  Handles& handles_;
  Queues& queues_;
  Subscriptions& subscriptions_;
  RetainedSender& retained_;
  Guard& guard_;
  CallMonitor& monitor_;
  IdSource& ids_;
  Completions& completions_;
  Store& store_;
  const Clock& clock_;
};

}  // namespace tenace::core
