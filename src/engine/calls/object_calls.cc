#include "engine/calls/object_calls.h"

#include <fmt/core.h>

#include "catalog/topic_tree.h"
#include "engine/calls/group_rules.h"
#include "engine/calls/subscribe_rules.h"

namespace tenace::core {

Result<OpenReply> ObjectCalls::open(ConnectionId id, const OpenRequest& request) {
  TENACE_ASSIGN(Connection* const connection, connections_.find(id));
  const Result<Handle*> opened = handles_.open(*connection, request);
  monitor_.count(counts::kOpen, {request.object_type, CallMonitor::Subject::of(opened).queue}, !opened.ok());
  TENACE_ASSIGN(const Handle* const handle, opened);
  const Route& route = handle->route.route();
  const Object& first = route.first();
  OpenReply reply;
  reply.handle = handle->id;
  reply.name = handle->name();
  reply.resolved_type = route.last().type() == ObjectType::kTopic ? MQOT_TOPIC : request.object_type;
  reply.resolved_topic_string = route.topic_string;
  if (reply.resolved_type == MQOT_TOPIC) {
    const bool is_alias = first.type() == ObjectType::kQueue;
    reply.default_put_response = (is_alias ? first : topic_that_sets(route, MQIA_DEF_PUT_RESPONSE_TYPE))
                                     .number(MQIA_DEF_PUT_RESPONSE_TYPE);
  }
  if (reply.resolved_type != MQOT_Q) return reply;
  std::tie(reply.resolved_queue, reply.resolved_queue_manager) = handles_.resolved_names(*handle);
  reply.remote = route.remote;
  reply.default_persistence = first.number(MQIA_DEF_PERSISTENCE);
  reply.default_put_response = first.number(MQIA_DEF_PUT_RESPONSE_TYPE);
  reply.default_read_ahead = first.number(MQIA_DEF_READ_AHEAD);
  reply.property_control = first.number(MQIA_PROPERTY_CONTROL);
  return reply;
}

Outcome ObjectCalls::close(ConnectionId id, HandleId handle_id, int32_t options) {
  TENACE_ASSIGN(Connection* const connection, connections_.find(id));
  TENACE_ASSIGN(Handle* const handle, connection->find(handle_id));
  if (handle->is_subscription()) {
    const Status closed = close_subscription(*connection, *handle, options);
    if (!closed.ok()) monitor_.count(counts::kFailedUnsubscribes);
    return closed;
  }
  if (options == MQCO_DELETE || options == MQCO_DELETE_PURGE) {
    const Status deleted = delete_on_close(*connection, *handle, options);
    if (deleted.reason() == MQRC_NOT_AUTHORIZED) monitor_.on_close_refused(connection->request, *handle);
    TENACE_TRY(deleted);
  } else if ((options & ~MQCO_QUIESCE) != 0) {
    return Error{MQRC_OPTIONS_ERROR, "the close options are not valid for this handle"};
  }
  const Outcome outcome = warning_on_close(handle->putting);
  handles_.close(*connection, *handle);
  return outcome;
}

Status ObjectCalls::close_subscription(Connection& connection, Handle& handle, int32_t options) {
  if (options != MQCO_NONE && options != MQCO_KEEP_SUB && options != MQCO_REMOVE_SUB) {
    return Error{MQRC_OPTIONS_ERROR,
                 "a subscription closes with MQCO_NONE, MQCO_KEEP_SUB or MQCO_REMOVE_SUB"};
  }
  Subscription* subscription = subscriptions_.find(handle.subscription);
  const bool durable = subscription != nullptr && is_durable(*subscription->definition);
  if (options == MQCO_KEEP_SUB && subscription != nullptr && !durable)
    return Error{MQRC_OPTION_NOT_VALID_FOR_TYPE, "only a durable subscription can be kept"};
  if (options == MQCO_REMOVE_SUB && durable) {
    TENACE_TRY(check_may_change(guard_, connection.request.principal, *subscription->definition));
    subscriptions_.end(*subscription, fmt::format("MQCLOSE with MQCO_REMOVE_SUB of subscription '{}' by {}",
                                                  handle.subscription.name, connection.describe()));
  } else if (durable) {
    monitor_.count(counts::kDurableUnsubscribes);
  }
  handles_.close(connection, handle);
  return {};
}

// A temporary queue goes with its creator's handle anyway.
Status ObjectCalls::delete_on_close(const Connection& connection, const Handle& handle, int32_t options) {
  const Queue* queue = handle.route.queue();
  if (queue != nullptr && (queue->deleted() || (queue->temporary && handle.created_queue))) return {};
  if (queue == nullptr || queue->name != handle.name() ||
      queue->definition->number(MQIA_DEFINITION_TYPE) != MQQDT_PERMANENT_DYNAMIC) {
    return Error{
        MQRC_OPTION_NOT_VALID_FOR_TYPE,
        "MQCLOSE deletes only a permanent dynamic queue, or a temporary one that the handle created"};
  }
  if (!handle.created_queue)
    TENACE_TRY(
        guard_.require(connection.principal_for(handle), {ObjectType::kQueue, queue->name, kDeleteRight}));
  TENACE_TRY(check_can_empty(*queue, options == MQCO_DELETE_PURGE));
  definitions_.erase(ObjectType::kQueue, queue->name,
                     "MQCLOSE with MQCO_DELETE_PURGE by " + connection.describe());
  return {};
}

}  // namespace tenace::core
