#include "engine/handles.h"

#include <algorithm>

#include <fmt/core.h>

#include "auth/users.h"
#include "catalog/attributes.h"
#include "catalog/topic_tree.h"
#include "engine/gets.h"
#include "engine/messages.h"
#include "engine/open_rules.h"
#include "engine/queues.h"
#include "engine/replies.h"
#include "engine/subscriptions.h"
#include "engine/triggers.h"

namespace tenace::core {
namespace {

// Inquiring and setting reach only the definition that is named, so it need not lead anywhere.
bool uses_messages(int32_t options) { return (options & (kInputOptions | MQOO_BROWSE | MQOO_OUTPUT)) != 0; }

bool is_local_name(const State& state, std::string_view queue_manager) {
  return queue_manager.empty() || queue_manager == state.catalog.name();
}

Route route_to_object(const State& state, const Handle& handle) {
  const ObjectType type = object_type_of(handle.object_type);
  const bool is_local = is_local_name(state, handle.queue_manager);
  if (type == ObjectType::kTopic && is_local)
    return resolve_topic(state.catalog, handle.name, handle.topic_string);
  const Object* object = state.catalog.find(type, handle.name);
  if (type == ObjectType::kQueue && (uses_messages(handle.options) || !is_local || object == nullptr)) {
    return resolve(state.catalog, handle.name, handle.queue_manager);
  }
  if (type == ObjectType::kQueueManager && handle.name.empty()) object = &state.catalog.queue_manager();
  Route route;
  route.queue = handle.name;
  route.queue_manager = state.catalog.name();
  if (!is_local) {
    route.status = Error{MQRC_UNKNOWN_OBJECT_Q_MGR, "only queues can be opened at another queue manager"};
  } else if (object == nullptr) {
    route.status = Error{MQRC_UNKNOWN_OBJECT_NAME, fmt::format("there is no object '{}'", handle.name)};
  } else {
    route.path.push_back({object, Decider::kLocalQueue});
  }
  return route;
}

std::vector<std::string> names_on(const Route& route) {
  std::vector<std::string> names;
  // Topic objects can come and go above a topic string without changing where it leads.
  for (const Step& step : route.path) {
    if (step.object->type() != ObjectType::kTopic) names.push_back(step.object->name());
  }
  return names;
}

Status claim_input(State& state, Handle& handle, const LocalQueue& queue) {
  if ((handle.options & kInputOptions) == 0) return {};
  const Object& definition = state.definition(queue);
  int32_t mode = handle.options & kInputOptions;
  if (mode == MQOO_INPUT_AS_Q_DEF) mode = definition.number(MQIA_DEF_INPUT_OPEN_OPTION);
  if (definition.number(MQIA_SHAREABILITY) == MQQA_NOT_SHAREABLE) mode = MQOO_INPUT_EXCLUSIVE;
  if (queue.exclusive || (mode == MQOO_INPUT_EXCLUSIVE && queue.input_handles > 0)) {
    return Error{MQRC_OBJECT_IN_USE,
                 fmt::format("queue {0} is open for input, and one of the two opens is exclusive. DISPLAY "
                             "QSTATUS('{0}') TYPE(HANDLE) shows who has it",
                             queue.name)};
  }
  handle.options = (handle.options & ~kInputOptions) | mode;
  return {};
}

void count_handle(LocalQueue& queue, const Handle& handle, int step) {
  queue.handles += step;
  if (handle.options & kInputOptions) queue.input_handles += step;
  if (handle.options & MQOO_OUTPUT) queue.output_handles += step;
  if (handle.options & MQOO_INPUT_EXCLUSIVE) queue.exclusive = step > 0;
}

// Tenace protects no message, so a queue with a protection policy must not open.
Status check_policies(State& state, const Route& route) {
  for (const Step& step : route.path) {
    const Object* policy = state.catalog.find(ObjectType::kPolicy, step.object->name());
    if (policy == nullptr || step.object->type() != ObjectType::kQueue) continue;
    const Status enforceable = check_enforceable(*policy);
    if (!enforceable.ok()) log_refusal(state, "AMQ8077", "Refused with 2035: " + enforceable.error().text);
    TENACE_TRY(enforceable);
  }
  return {};
}

void leave_queue(State& state, Handle& handle, LocalQueue& queue) {
  unlock_message(state, handle);
  count_handle(queue, handle, -1);
  std::erase(queue.watchers, &handle);
  if (std::ranges::none_of(queue.watchers, [](const Handle* other) { return other->options & MQOO_CO_OP; })) {
    queue.co_op_marks.clear();
  }
  if (queue.deleted) {
    collect_if_unused(state, queue);
  } else if (handle.created_queue && queue.temporary && (!queue.managed || queue.input_handles == 0)) {
    const std::string name = queue.name;
    const bool managed = queue.managed;
    delete_object(state, ObjectType::kQueue, name);
    if (managed) end_subscriptions_to(state, name);
  } else if ((handle.options & kInputOptions) != 0 && queue.input_handles == 0) {
    trigger_for_backlog(state, queue);
  }
}

}  // namespace

Status require_rights(State& state, const Principal& principal, const Access& access) {
  Status status = check_authority(state.catalog, principal, access);
  if (!status.ok()) log_refusal(state, "AMQ8077", "Refused with 2035: " + status.error().text);
  return status;
}

Status authorize_open(State& state, const Principal& principal, int32_t options, const Route& route) {
  if (route.first().type() != ObjectType::kTopic) {
    TENACE_TRY(require_rights(state, principal,
                              {route.first().type(), route.first().name(), rights_for_open(options)}));
  }
  // A queue-manager alias that leads back here would otherwise open every queue.
  const auto named = std::ranges::find_if(
      route.path, [](const Step& step) { return step.role != Decider::kQueueManagerAlias; });
  if (named != route.path.begin() && named != route.path.end() &&
      named->role != Decider::kTransmissionQueue) {
    TENACE_TRY(require_rights(state, principal,
                              {ObjectType::kQueue, named->object->name(), rights_for_open(options)}));
  }
  // No one granted it the alias, so the alias is no way round its limits.
  if (principal.channel_agent && route.path.size() > 1) {
    TENACE_TRY(require_rights(state, principal,
                              {route.last().type(), route.last().name(), rights_for_open(options)}));
  }
  if (route.topic_string.empty() || (options & MQOO_OUTPUT) == 0) return {};
  const auto topic =
      std::ranges::find(route.path, ObjectType::kTopic, [](const Step& step) { return step.object->type(); });
  return require_rights(
      state, principal,
      {ObjectType::kTopic, topic->object->name(), (rights_for_open(options) & ~kPutRight) | kPublishRight});
}

Result<Principal> acting_principal(State& state, const Connection& connection, bool is_alternate,
                                   const std::string& alternate_user) {
  if (!is_alternate) return connection.request.principal;
  TENACE_TRY(require_rights(state, connection.request.principal,
                            {ObjectType::kQueueManager, state.catalog.name(), kAlternateUserRight}));
  return known_principal(state.catalog, alternate_user).value_or(Principal{alternate_user});
}

Status check_handle_room(const State& state, const Connection& connection) {
  const auto limit = static_cast<size_t>(state.catalog.queue_manager().number(MQIA_MAX_HANDLES));
  if (connection.request.internal || connection.handles.size() < limit) return {};
  return Error{
      MQRC_HANDLE_NOT_AVAILABLE,
      fmt::format("the connection has MAXHANDS({}) objects open. Close some, or raise the limit with "
                  "ALTER QMGR",
                  limit)};
}

Handle& adopt_handle(State& state, Connection& connection, Handle handle) {
  do {
    connection.last_handle = connection.last_handle % INT32_MAX + 1;
  } while (connection.handles.contains(connection.last_handle));
  handle.id = connection.last_handle;
  handle.route_version = state.catalog.version();
  handle.route_names = names_on(handle.route);
  Handle& adopted = connection.handles[connection.last_handle] = std::move(handle);
  if (LocalQueue* queue = adopted.queue) {
    count_handle(*queue, adopted, 1);
    if ((adopted.options & MQOO_BROWSE) != 0 || adopted.selector) queue->watchers.push_back(&adopted);
    if ((adopted.options & kInputOptions) != 0 && queue->input_handles == 1)
      trigger_for_monitor(state, *queue);
  }
  return adopted;
}

Status check_not_quiescing(const State& state, bool fail_if_quiescing) {
  if (!state.quiescing || !fail_if_quiescing) return {};
  return Error{MQRC_Q_MGR_QUIESCING, "the queue manager is stopping. Finish the work in hand and disconnect"};
}

Result<Handle*> open_handle(State& state, Connection& connection, const OpenRequest& request) {
  TENACE_TRY(check_open_options(request));
  TENACE_TRY(check_not_quiescing(state, (request.options & MQOO_FAIL_IF_QUIESCING) != 0));
  TENACE_TRY(check_handle_room(state, connection));
  Handle handle;
  handle.object_type = request.object_type;
  handle.name = request.name;
  handle.queue_manager = request.queue_manager;
  handle.topic_string = request.topic_string;
  handle.options = request.options;
  const bool is_alternate = (request.options & MQOO_ALTERNATE_USER_AUTHORITY) != 0;
  TENACE_ASSIGN(const Principal principal,
                acting_principal(state, connection, is_alternate, request.alternate_user));
  handle.user = principal.user;
  if ((request.options & (kInputOptions | MQOO_BROWSE)) != 0) {
    TENACE_ASSIGN(handle.selector, compile_selector(request.selection));
  }
  handle.route = route_to_object(state, handle);
  TENACE_TRY(handle.route.status);
  if (request.object_type == MQOT_Q) TENACE_TRY(check_options_for_route(request, handle.route));
  TENACE_TRY(authorize_open(state, principal, request.options, handle.route));
  TENACE_TRY(check_policies(state, handle.route));
  if (handle.route.last().is_queue(MQQT_MODEL)) {
    TENACE_ASSIGN(handle.name,
                  create_dynamic_queue(state, handle.route.last(), request.dynamic_name, principal.user));
    handle.queue_manager.clear();
    handle.created_queue = true;
    handle.route = route_to_object(state, handle);
  }
  if (handle.route.last().is_queue(MQQT_LOCAL)) {
    handle.queue = state.find_queue(handle.route.last().name());
    TENACE_TRY(claim_input(state, handle, *handle.queue));
  }
  return &adopt_handle(state, connection, std::move(handle));
}

void close_handle(State& state, Connection& connection, Handle& handle) {
  end_gets(state, handle, Error{MQRC_HOBJ_ERROR, "the handle was closed during the get"});
  if (handle.queue != nullptr) leave_queue(state, handle, *handle.queue);
  if (!handle.subscription.empty())
    release_subscription(state, std::string(handle.subscription), connection.id);
  connection.handles.erase(HandleId{handle.id});
}

Status refresh_route(State& state, Handle& handle) {
  if (!handle.broken.ok() || handle.route_version == state.catalog.version()) return handle.broken;
  Route route = route_to_object(state, handle);
  if (handle.queue != nullptr && handle.queue->deleted) {
    handle.broken = Error{MQRC_Q_DELETED, fmt::format("queue {} was deleted", handle.queue->name)};
  } else if (!route.status.ok() || names_on(route) != handle.route_names ||
             route.queue != handle.route.queue || route.queue_manager != handle.route.queue_manager ||
             route.topic_string != handle.route.topic_string) {
    handle.broken = Error{MQRC_OBJECT_CHANGED,
                          fmt::format("{} leads elsewhere since it was opened. Open it again", handle.name)};
  } else {
    handle.route = std::move(route);
    handle.route_version = state.catalog.version();
  }
  return handle.broken;
}

std::pair<std::string, std::string> resolved_names(const State& state, const Handle& handle) {
  if (handle.queue != nullptr && (handle.options & MQOO_RESOLVE_LOCAL_Q) != 0) {
    return {handle.queue->name, state.catalog.name()};
  }
  return {handle.route.queue, handle.route.queue_manager};
}

Status check_not_inhibited(const Route& route, Selector inhibit) {
  const bool is_put = inhibit == MQIA_INHIBIT_PUT;
  for (const Step& step : route.path) {
    if (step.object->type() != ObjectType::kQueue || step.object->number(inhibit) == 0) continue;
    return Error{is_put ? MQRC_PUT_INHIBITED : MQRC_GET_INHIBITED,
                 fmt::format("queue {0} has {1}(DISABLED). Alter it to {1}(ENABLED)", step.object->name(),
                             is_put ? "PUT" : "GET")};
  }
  return {};
}

}  // namespace tenace::core
