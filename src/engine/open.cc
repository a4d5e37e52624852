#include "engine/groups.h"
#include "engine/handles.h"
#include "engine/queues.h"
#include "engine/replies.h"
#include "engine/subscriptions.h"

// MQOPEN and MQCLOSE.
namespace tenace {
namespace core {
namespace {

Result<OpenReply> open_object(State& state, ConnectionId id, const OpenRequest& request) {
  TENACE_ASSIGN(Connection* const connection, find_connection(state, id));
  TENACE_ASSIGN(const Handle* const handle, open_handle(state, *connection, request));
  const Route& route = handle->route;
  OpenReply reply;
  reply.handle = handle->id;
  reply.name = handle->name;
  reply.resolved_type = route.last().type() == ObjectType::kTopic ? MQOT_TOPIC : request.object_type;
  reply.resolved_topic_string = route.topic_string;
  if (reply.resolved_type != MQOT_Q) return reply;
  std::tie(reply.resolved_queue, reply.resolved_queue_manager) = resolved_names(state, *handle);
  reply.default_persistence = route.first().number(MQIA_DEF_PERSISTENCE);
  reply.default_put_response = route.first().number(MQIA_DEF_PUT_RESPONSE_TYPE);
  reply.default_read_ahead = route.first().number(MQIA_DEF_READ_AHEAD);
  reply.property_control = route.first().number(MQIA_PROPERTY_CONTROL);
  return reply;
}

// Whether the close deletes a permanent dynamic queue. A temporary one goes with its creator's handle.
Result<bool> closing_deletes(State& state, const Connection& connection, const Handle& handle,
                             int32_t options) {
  if (options != MQCO_DELETE && options != MQCO_DELETE_PURGE) {
    if ((options & ~MQCO_QUIESCE) == 0) return false;
    return Error{MQRC_OPTIONS_ERROR, "the close options are not valid for this handle"};
  }
  const LocalQueue* queue = handle.queue;
  if (queue != nullptr && (queue->deleted || (queue->temporary && handle.created_queue))) return false;
  if (queue == nullptr || queue->name != handle.name ||
      state.definition(*queue).number(MQIA_DEFINITION_TYPE) != MQQDT_PERMANENT_DYNAMIC) {
    return Error{
        MQRC_OPTION_NOT_VALID_FOR_TYPE,
        "MQCLOSE deletes only a permanent dynamic queue, or a temporary one that the handle created"};
  }
  if (!handle.created_queue) {
    TENACE_TRY(
        require_rights(state, connection.request.principal, {ObjectType::kQueue, queue->name, kDeleteRight}));
  }
  TENACE_TRY(check_can_empty(*queue, options == MQCO_DELETE_PURGE));
  return true;
}

Outcome close_object(State& state, ConnectionId id, HandleId handle_id, int32_t options) {
  TENACE_ASSIGN(Connection* const connection, find_connection(state, id));
  TENACE_ASSIGN(Handle* const handle, find_handle(*connection, handle_id));
  if (!handle->subscription.empty()) {
    const std::string name = handle->subscription;
    TENACE_TRY(check_subscription_close(state, name, options));
    close_handle(state, *connection, *handle);
    if (options == MQCO_REMOVE_SUB) end_subscription(state, name);
    return {};
  }
  TENACE_ASSIGN(const bool deletes, closing_deletes(state, *connection, *handle, options));
  if (deletes) delete_object(state, ObjectType::kQueue, handle->name);
  const Outcome outcome = warning_on_close(*handle);
  close_handle(state, *connection, *handle);
  return outcome;
}

}  // namespace
}  // namespace core

void Engine::open(ConnectionId connection, OpenRequest request, std::function<void(OpenReply)> done) {
  Result<OpenReply> reply = core::open_object(*state_, connection, request);
  core::answer(*state_, connection, std::move(done),
               reply.ok() ? std::move(*reply) : OpenReply{reply.error()});
}

void Engine::close(ConnectionId connection, HandleId handle, int32_t options, Done done) {
  core::answer(*state_, connection, std::move(done),
               core::close_object(*state_, connection, handle, options));
}

}  // namespace tenace
