#include "engine/calls/subscribe_calls.h"

#include <fmt/core.h>

#include "catalog/topic_tree.h"
#include "engine/calls/subscribe_rules.h"

namespace tenace::core {

void SubscribeCalls::subscribe(ConnectionId id, const SubscribeRequest& request,
                               std::function<void(SubscribeReply)> done) {
  if (!request.destination_of.empty()) {
    Result<SubscribeReply> joined = join_readers(id, request);
    return completions_.answer(id, std::move(done),
                               joined.ok() ? std::move(*joined) : SubscribeReply{joined.error()});
  }
  const bool is_new = subscriptions_.find(request.fields.name) == nullptr;
  const Result<Connection*> connection = connections_.find(id);
  bool at_destination = false;
  const Result<Subscription*> subscription =
      connection.ok() ? obtain(**connection, request, at_destination) : connection.error();
  Result<SubscribeReply> attached =
      subscription.ok() ? attach(**connection, request, **subscription) : subscription.error();
  if (connection.ok())
    monitor_.on_subscribe((*connection)->request, request, is_new, attached.status(), at_destination);
  if (!attached.ok()) return completions_.answer(id, std::move(done), SubscribeReply{attached.error()});

  SubscribeReply& reply = *attached;
  if (!is_new || (request.fields.options & (MQSO_NEW_PUBLICATIONS_ONLY | MQSO_PUBLICATIONS_ON_REQUEST)) != 0)
    return completions_.answer(id, std::move(done), std::move(reply));
  retained_.send(
      **subscription, RetainedSender::Occasion::kNewSubscription,
      [this, id, done = std::move(done), reply = std::move(reply)](const RetainedSender::Sent&) mutable {
        completions_.answer_late(id, std::move(done), std::move(reply));
      });
}

Result<Subscription*> SubscribeCalls::obtain(Connection& connection, const SubscribeRequest& request,
                                             bool& at_destination) {
  const SubscriptionFields& fields = request.fields;
  TENACE_TRY(check_subscription_fields(fields));
  TENACE_TRY(guard_.check_not_quiescing(asks(fields, MQSO_FAIL_IF_QUIESCING)));
  TENACE_TRY(guard_.check_pubsub());
  TENACE_TRY(handles_.check_room(connection));
  Principal principal = connection.request.principal;
  if (asks(fields, MQSO_ALTERNATE_USER_AUTHORITY)) {
    TENACE_ASSIGN(principal, guard_.act_as(connection.request.principal, request.alternate_user));
  }

  Subscription* existing = subscriptions_.find(fields.name);
  if (existing != nullptr) {
    TENACE_TRY(check_can_resume(principal, request, *existing));
    if (!asks(fields, MQSO_ALTER)) return existing;
    TENACE_TRY(check_alterable(catalog_, fields, *existing->definition));
  } else if (!asks(fields, MQSO_CREATE)) {
    return Error{MQRC_NO_SUBSCRIPTION,
                 fmt::format("there is no subscription '{}'. Add MQSO_CREATE", fields.name)};
  }
  TENACE_ASSIGN(Object definition, existing != nullptr ? *existing->definition : create(principal, fields));
  at_destination = true;
  if (!asks(fields, MQSO_MANAGED)) TENACE_TRY(set_destination(connection, principal, request, definition));
  set_alterable(fields, definition);
  stamp_object(definition, clock_.wall_ms());
  return subscriptions_.save(std::move(definition));
}

Result<Object> SubscribeCalls::create(const Principal& principal, const SubscriptionFields& fields) {
  const Route route = resolve_topic(catalog_, fields.object_name, fields.topic_string);
  TENACE_TRY(route.status);
  TENACE_TRY(guard_.require(principal, {ObjectType::kTopic, route.first().name(), kSubscribeRight}));
  if (asks(fields, MQSO_DURABLE)) TENACE_TRY(store_.check_room());
  return new_subscription(fields, route.topic_string, std::string(bytes_of(ids_.next_id())), principal.user);
}

Status SubscribeCalls::check_can_resume(const Principal& principal, const SubscribeRequest& request,
                                        const Subscription& existing) {
  const SubscriptionFields& fields = request.fields;
  const Object& definition = *existing.definition;
  if (!asks(fields, MQSO_RESUME) && !asks(fields, MQSO_ALTER))
    return Error{MQRC_SUB_ALREADY_EXISTS,
                 fmt::format("subscription '{}' exists. Add MQSO_RESUME", fields.name)};
  if (!existing.holders.empty() && !(existing.shared && request.shared))
    return Error{MQRC_SUBSCRIPTION_IN_USE, fmt::format("subscription '{}' is open already", fields.name)};
  if (definition.number(MQIACF_VARIABLE_USER_ID) == MQVU_FIXED_USER &&
      definition.text(MQCACF_SUB_USER_ID) != principal.user) {
    return Error{MQRC_IDENTITY_MISMATCH,
                 fmt::format("subscription '{}' belongs to another user", fields.name)};
  }
  const Route route = resolve_topic(catalog_, "", definition.text(MQCA_TOPIC_STRING));
  TENACE_TRY(route.status);
  if (asks(fields, MQSO_ALTER)) TENACE_TRY(check_may_change(guard_, principal, definition));
  const uint32_t right = asks(fields, MQSO_ALTER) ? kSubscribeRight : kResumeRight;
  return guard_.require(principal, {ObjectType::kTopic, route.first().name(), right});
}

Status SubscribeCalls::set_destination(Connection& connection, const Principal& principal,
                                       const SubscribeRequest& request, Object& subscription) {
  TENACE_ASSIGN(Handle* const destination, connection.find(request.destination));
  TENACE_TRY(destination->route.refresh());
  const Queue* queue = destination->route.queue();
  if (queue == nullptr) return Error{MQRC_HOBJ_ERROR, "the destination handle is not a queue's"};
  if (asks(request.fields, MQSO_DURABLE) && queue->temporary)
    return Error{MQRC_INVALID_DESTINATION, "a durable subscription cannot deliver to a temporary queue"};
  if (!destination->created_queue) {
    uint32_t rights = kPutRight;
    if (asks(request.fields, MQSO_SET_IDENTITY_CONTEXT)) rights |= kSetIdentityRight;
    TENACE_TRY(guard_.require_on_route(principal, rights, destination->route.route()));
  }
  subscription.set(MQCACF_DESTINATION, destination->name());
  subscription.set(MQCACF_DESTINATION_Q_MGR, destination->route.names().queue_manager);
  return {};
}

Result<SubscribeReply> SubscribeCalls::attach(Connection& connection, const SubscribeRequest& request,
                                              Subscription& subscription) {
  const Object& definition = *subscription.definition;
  HandleId destination = request.destination;
  if (is_managed(definition)) {
    destination = open_managed_queue(connection, definition, !is_durable(definition));
  } else if (destination == MQHO_NONE) {
    TENACE_ASSIGN(destination, open_provided_queue(connection, request, definition));
  }
  subscriptions_.attach(subscription, connection.id, request.shared);
  subscription.status.resumed_wall_ms = clock_.wall_ms();
  Handle handle(
      MQOT_TOPIC, 0,
      {catalog_, queues_, {.type = ObjectType::kTopic, .topic_string = definition.text(MQCA_TOPIC_STRING)}});
  handle.subscription = Subscriptions::ref(subscription);
  return SubscribeReply{{},
                        destination,
                        handles_.adopt(connection, std::move(handle)).id,
                        fields_of(definition, request.fields),
                        definition.text(MQBACF_SUB_ID),
                        definition.text(MQCACF_DESTINATION)};
}

// For its own user, or for one who could share it.
Result<SubscribeReply> SubscribeCalls::join_readers(ConnectionId id, const SubscribeRequest& request) {
  TENACE_ASSIGN(Connection* const connection, connections_.find(id));
  TENACE_TRY(handles_.check_room(*connection));
  const Subscription* subscription = subscriptions_.find_by_id(request.destination_of);
  if (subscription == nullptr || !is_managed(*subscription->definition))
    return Error{MQRC_NO_SUBSCRIPTION, "no managed subscription has that id"};
  const Object& definition = *subscription->definition;
  const Principal& principal = connection->request.principal;
  if (definition.text(MQCACF_SUB_USER_ID) != principal.user) {
    TENACE_TRY(check_can_resume(
        principal, {.fields = {.options = MQSO_RESUME, .name = definition.name()}, .shared = true},
        *subscription));
  }
  return SubscribeReply{.destination = open_managed_queue(*connection, definition, false),
                        .subscription = MQHO_NONE,
                        .fields = fields_of(definition, request.fields),
                        .subscription_id = request.destination_of,
                        .destination_queue = definition.text(MQCACF_DESTINATION)};
}

// The right to subscribe is the right to read a managed queue, so there is no further check.
HandleId SubscribeCalls::open_managed_queue(Connection& connection, const Object& subscription,
                                            bool as_creator) {
  Handle handle(MQOT_Q, MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE | MQOO_CO_OP,
                {catalog_, queues_, {.name = subscription.text(MQCACF_DESTINATION)}});
  const Queue* queue = handle.route.queue();
  if (queue == nullptr || !queue->managed || handle.route.route().path.size() != 1) return MQHO_NONE;
  handle.created_queue = as_creator;
  return handles_.adopt(connection, std::move(handle)).id;
}

// With the caller's own rights. A queue of another queue manager has no handle.
Result<HandleId> SubscribeCalls::open_provided_queue(Connection& connection, const SubscribeRequest& request,
                                                     const Object& subscription) {
  OpenRequest open{.name = subscription.text(MQCACF_DESTINATION),
                   .queue_manager = subscription.text(MQCACF_DESTINATION_Q_MGR),
                   .alternate_user = request.alternate_user,
                   .options = MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE};
  if (asks(request.fields, MQSO_ALTERNATE_USER_AUTHORITY)) open.options |= MQOO_ALTERNATE_USER_AUTHORITY;
  if (resolve(catalog_, open.name, open.queue_manager,
              {.instances = Resolving::kLocalFirst, .may_defer = true})
          .remote)
    return MQHO_NONE;
  const Result<Handle*> handle = handles_.open(connection, open);
  if (handle.ok()) return (*handle)->id;
  return Error{MQRC_INVALID_DESTINATION, fmt::format("the subscription's queue {} cannot be opened: {}",
                                                     open.name, handle.error().text)};
}

Result<const Subscription*> SubscribeCalls::subscription_behind(ConnectionId id, HandleId handle_id,
                                                                int32_t options) {
  TENACE_ASSIGN(const Handle* const handle, connections_.find_handle(id, handle_id));
  if ((options & ~MQSRO_FAIL_IF_QUIESCING) != 0)
    return Error{MQRC_OPTIONS_ERROR, "MQSRO.Options is not valid"};
  TENACE_TRY(guard_.check_not_quiescing(options != 0));
  TENACE_TRY(guard_.check_pubsub());
  if (const Subscription* subscription = subscriptions_.find(handle->subscription)) return subscription;
  return Error{MQRC_HOBJ_ERROR, "the handle is not that of a subscription, or the subscription has ended"};
}

void SubscribeCalls::request_retained(ConnectionId id, HandleId handle_id, int32_t options,
                                      std::function<void(RetainedReply)> done) {
  const Result<const Subscription*> subscription = subscription_behind(id, handle_id, options);
  monitor_.count(counts::kRetainedRequests, subscription.ok() ? 0 : 1);
  if (!subscription.ok())
    return completions_.answer(id, std::move(done), RetainedReply{subscription.error()});
  const auto answer = [this, id, done = std::move(done)](const RetainedSender::Sent& sent) {
    RetainedReply reply{{}, sent.count};
    if (!sent.failure.ok()) {
      reply.outcome = Error{MQRC_RETAINED_NOT_DELIVERED, sent.failure.error().text};
    } else if (sent.count == 0) {
      reply.outcome = Error{MQRC_NO_RETAINED_MSG, "no retained publication matches the subscription"};
    }
    completions_.answer_late(id, done, std::move(reply));
  };
  retained_.send(**subscription, RetainedSender::Occasion::kRequest, answer);
}

}  // namespace tenace::core
