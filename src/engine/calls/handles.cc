#include "engine/calls/handles.h"

#include <fmt/core.h>

#include "engine/calls/open_rules.h"

namespace tenace::core {
namespace {

// The options, with the input mode that the queue gives. Fails with 2042.
Result<int32_t> claim_input(int32_t options, const Queue* queue) {
  int32_t mode = options & kInputOptions;
  if (mode == 0) return options;
  TENACE_CHECK(queue != nullptr);
  if (mode == MQOO_INPUT_AS_Q_DEF) mode = queue->definition->number(MQIA_DEF_INPUT_OPEN_OPTION);
  if (queue->definition->number(MQIA_SHAREABILITY) == MQQA_NOT_SHAREABLE) mode = MQOO_INPUT_EXCLUSIVE;
  if (queue->users.exclusive || (mode == MQOO_INPUT_EXCLUSIVE && queue->users.input > 0)) {
    return Error{MQRC_OBJECT_IN_USE,
                 fmt::format("queue {0} is open for input, and one of the two opens is exclusive. DISPLAY "
                             "QSTATUS('{0}') TYPE(HANDLE) shows who has it",
                             queue->name)};
  }
  return (options & ~kInputOptions) | mode;
}

void count_user(Queue::Users& users, int32_t options, int step) {
  users.all += step;
  if (options & kInputOptions) users.input += step;
  if (options & MQOO_OUTPUT) users.output += step;
  if (options & MQOO_INPUT_EXCLUSIVE) users.exclusive = step > 0;
  TENACE_CHECK(users.all >= 0 && users.input >= 0 && users.output >= 0);
}

}  // namespace

Status Handles::check_room(const Connection& connection, size_t count) const {
  const auto limit = static_cast<size_t>(catalog_.queue_manager().number(MQIA_MAX_HANDLES));
  if (connection.request.internal || connection.handles.size() + count <= limit) return {};
  return Error{
      MQRC_HANDLE_NOT_AVAILABLE,
      fmt::format("the connection has MAXHANDS({}) objects open. Close some, or raise the limit with "
                  "ALTER QMGR",
                  limit)};
}

Status Handles::check_route(const Principal& principal, const OpenRequest& request, const Route& route) {
  TENACE_TRY(route.status);
  if (request.object_type == MQOT_Q) TENACE_TRY(check_options_for_route(request, route));
  if (!route.topic_string.empty()) TENACE_TRY(guard_.check_pubsub());
  TENACE_TRY(guard_.require_on_route(principal, rights_for_open(request.options), route));
  return guard_.check_policies(route);
}

Result<Handle*> Handles::open(Connection& connection, const OpenRequest& request) {
  Result<Handle*> handle = try_to_open(connection, request);
  monitor_.on_open(connection.request, request, handle.status());
  return handle;
}

Result<Handle*> Handles::try_to_open(Connection& connection, const OpenRequest& request) {
  TENACE_TRY(check_open_options(request));
  TENACE_TRY(guard_.check_not_quiescing((request.options & MQOO_FAIL_IF_QUIESCING) != 0));
  TENACE_TRY(check_room(connection));
  const bool reads = (request.options & (kInputOptions | MQOO_BROWSE)) != 0;
  Handle handle(request.object_type, request.options, {catalog_, queues_, names_of(request)});
  if (request.options & MQOO_ALTERNATE_USER_AUTHORITY) {
    TENACE_ASSIGN(handle.alternate, guard_.act_as(connection.request.principal, request.alternate_user));
  }
  const Principal& principal = connection.principal_for(handle);
  MessageSelector selector;
  if (reads) {
    TENACE_ASSIGN(selector, compile_selector(request.selection));
  }
  TENACE_TRY(check_route(principal, request, handle.route.route()));

  if (const Object& last = handle.route.route().last(); last.is_queue(MQQT_MODEL)) {
    TENACE_ASSIGN(const Queue* const created,
                  definitions_.create_dynamic_queue(last, request.dynamic_name, principal.user));
    handle.route =
        OpenRoute(catalog_, queues_, {.name = created->name, .resolving = {Resolving::kLocalOnly}});
    handle.created_queue = true;
  }
  if (handle.route.bind(request.options) && (request.options & MQOO_OUTPUT) != 0) {
    const Route& route = handle.route.route();
    if (route.cluster && route.cluster->all_inhibited())
      TENACE_TRY(check_not_inhibited(route, MQIA_INHIBIT_PUT));
    producer_.take_turn(route);
  }
  TENACE_ASSIGN(handle.options, claim_input(handle.options, handle.route.queue()));
  return &adopt(connection, std::move(handle), std::move(selector));
}

Handle& Handles::adopt(Connection& connection, Handle handle, MessageSelector selector) {
  do {
    connection.last_handle = connection.last_handle % INT32_MAX + 1;
  } while (connection.handles.contains(connection.last_handle));
  Handle& adopted = connection.handles.try_emplace(connection.last_handle, std::move(handle)).first->second;
  adopted.id = connection.last_handle;
  for (const Step& step : adopted.route.route().path) {
    if (step.object->type() == ObjectType::kTopic || step.object->is_queue(MQQT_LOCAL) ||
        step.role == Decider::kClusterQueue)
      continue;
    adopted.pinned.push_back(step.object);
    ++pins_[step.object];
  }

  Queue* queue = adopted.route.queue();
  if (queue == nullptr) return adopted;
  count_user(queue->users, adopted.options, 1);
  if (adopted.options & (kInputOptions | MQOO_BROWSE))
    adopted.reader = consumers_.open(adopted.route, connection.owner, adopted.options, std::move(selector));
  if ((adopted.options & kInputOptions) != 0 && queue->users.input == 1) triggers_.on_first_reader(*queue);
  return adopted;
}

void Handles::close(Connection& connection, Handle& handle) {
  if (handle.reader) consumers_.close(std::move(handle.reader));
  for (const Object* object : handle.pinned) {
    if (--pins_.at(object) == 0) pins_.erase(object);
  }
  if (Queue* queue = handle.route.queue()) leave_queue(handle, *queue);
  if (Subscription* subscription = subscriptions_.find(handle.subscription))
    subscriptions_.detach(*subscription, connection.id);
  connection.handles.erase(HandleId{handle.id});
}

void Handles::leave_queue(const Handle& handle, Queue& queue) {
  count_user(queue.users, handle.options, -1);
  if (queue.deleted()) return queues_.release(queue);
  if (queue.managed) {
    subscriptions_.on_queue_closed(queue, handle.created_queue);
  } else if (handle.created_queue && queue.temporary) {
    definitions_.erase(ObjectType::kQueue, queue.name, "");
  }
  if (!queue.deleted() && (handle.options & kInputOptions) != 0 && queue.users.input == 0)
    triggers_.on_last_reader_gone(queue);
}

bool Handles::uses(const Object& object) const {
  return object.is_queue(MQQT_LOCAL) ? queues_.find(object.name())->users.all > 0 : pins_.contains(&object);
}

std::pair<std::string, std::string> Handles::resolved_names(const Handle& handle) const {
  const Route& route = handle.route.route();
  const Queue* queue = handle.route.queue();
  if (queue == nullptr || !route.remote || (handle.options & MQOO_RESOLVE_LOCAL_Q) == 0)
    return {route.queue, route.queue_manager};
  return {route.cluster ? std::string(kClusterTransmissionQueue) : queue->name, catalog_.name()};
}

}  // namespace tenace::core
