#include <fmt/core.h>

#include "base/text.h"
#include "catalog/topic_tree.h"
#include "engine/handles.h"
#include "engine/messages.h"
#include "engine/queues.h"
#include "engine/replies.h"
#include "engine/retained.h"
#include "engine/subscriptions.h"

// MQSUB and MQSUBRQ.
namespace tenace {
namespace core {
namespace {

constexpr int32_t kSubscribeActions = MQSO_CREATE | MQSO_RESUME | MQSO_ALTER;
constexpr int32_t kSubscribeKnown =
    kSubscribeActions | MQSO_DURABLE | MQSO_MANAGED | MQSO_SET_IDENTITY_CONTEXT | MQSO_NO_MULTICAST |
    MQSO_FIXED_USERID | MQSO_ANY_USERID | MQSO_PUBLICATIONS_ON_REQUEST | MQSO_NEW_PUBLICATIONS_ONLY |
    MQSO_FAIL_IF_QUIESCING | MQSO_ALTERNATE_USER_AUTHORITY | MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC |
    MQSO_SET_CORREL_ID | MQSO_SCOPE_QMGR | MQSO_NO_READ_AHEAD | MQSO_READ_AHEAD;

bool asks(const SubscriptionFields& fields, int32_t options) { return (fields.options & options) == options; }

Status check_subscription_fields(const SubscriptionFields& fields) {
  if (asks(fields, MQSO_GROUP_SUB))
    return Error{MQRC_FUNCTION_NOT_SUPPORTED, "MQSO_GROUP_SUB is not supported"};
  if ((fields.options & ~kSubscribeKnown) != 0 || (fields.options & kSubscribeActions) == 0 ||
      asks(fields, MQSO_FIXED_USERID | MQSO_ANY_USERID) ||
      asks(fields, MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC) ||
      asks(fields, MQSO_MANAGED | MQSO_SET_CORREL_ID)) {
    return Error{MQRC_OPTIONS_ERROR,
                 "the subscription options are unknown, contradict each other, or say none "
                 "of create, resume and alter"};
  }
  if ((fields.name.empty() && (asks(fields, MQSO_DURABLE) || !asks(fields, MQSO_CREATE))) ||
      fields.name.size() > MQ_SUB_NAME_LENGTH || fields.name.find('\0') != std::string::npos) {
    return Error{MQRC_SUB_NAME_ERROR,
                 "a subscription that is durable, resumed or altered needs a SubName of up "
                 "to 10240 bytes"};
  }
  if (fields.user_data.size() > MQ_USER_DATA_LENGTH)
    return Error{MQRC_SUB_USER_DATA_ERROR, "SubUserData is too long"};
  if (fields.expiry <= 0 && fields.expiry != MQEI_UNLIMITED)
    return Error{MQRC_EXPIRY_ERROR, "SubExpiry is not valid"};
  if (fields.level < 0 || fields.level > 9) return Error{MQRC_SD_ERROR, "SubLevel is not from 0 to 9"};
  if (fields.priority < MQPRI_PRIORITY_AS_PUBLISHED || fields.priority > kMaxPriority) {
    return Error{MQRC_PRIORITY_ERROR, "PubPriority is not valid"};
  }
  return {};
}

// The fields that MQSO_ALTER can change too.
Status set_alterable(State& state, Connection& connection, const SubscribeRequest& request,
                     Object& subscription) {
  const SubscriptionFields& fields = request.fields;
  subscription.set(MQIACF_DESTINATION_CLASS, asks(fields, MQSO_MANAGED) ? MQDC_MANAGED : MQDC_PROVIDED);
  if (!asks(fields, MQSO_MANAGED)) {
    TENACE_ASSIGN(Handle* const destination, find_handle(connection, request.destination));
    TENACE_TRY(refresh_route(state, *destination));
    if (destination->queue == nullptr)
      return Error{MQRC_HOBJ_ERROR, "the destination handle is not a queue's"};
    if (asks(fields, MQSO_DURABLE) && destination->queue->temporary) {
      return Error{MQRC_INVALID_DESTINATION, "a durable subscription cannot deliver to a temporary queue"};
    }
    if (!destination->created_queue) {
      TENACE_TRY(authorize_open(state, connection.request.principal, MQOO_OUTPUT, destination->route));
    }
    subscription.set(MQCACF_DESTINATION, destination->name);
    subscription.set(MQCACF_DESTINATION_Q_MGR, destination->queue_manager);
  }
  subscription.set(MQCACF_SUB_USER_DATA, fields.user_data);
  subscription.set(MQIACF_PUB_PRIORITY, fields.priority);
  subscription.set(MQIACF_EXPIRY, fields.expiry);
  subscription.set(MQIACF_VARIABLE_USER_ID, asks(fields, MQSO_ANY_USERID) ? MQVU_ANY_USER : MQVU_FIXED_USER);
  subscription.set(MQIACF_REQUEST_ONLY,
                   asks(fields, MQSO_PUBLICATIONS_ON_REQUEST) ? MQRU_PUBLISH_ON_REQUEST : MQRU_PUBLISH_ALL);
  if (asks(fields, MQSO_SET_CORREL_ID)) subscription.set(MQBACF_DESTINATION_CORREL_ID, fields.correlation_id);
  if (asks(fields, MQSO_SET_IDENTITY_CONTEXT)) {
    subscription.set(MQBACF_ACCOUNTING_TOKEN, fields.accounting_token);
    subscription.set(MQCACF_APPL_IDENTITY_DATA, fields.identity_data);
  }
  stamp_object(subscription, state.clock.wall_ms());
  return {};
}

Result<Object> new_subscription(State& state, const Principal& principal, const SubscriptionFields& fields) {
  const Route route = resolve_topic(state.catalog, fields.object_name, fields.topic_string);
  TENACE_TRY(route.status);
  TENACE_TRY(require_rights(state, principal, {ObjectType::kTopic, route.first().name(), kSubscribeRight}));
  if (asks(fields, MQSO_DURABLE)) TENACE_TRY(state.store.check_room());
  const std::string id(bytes_of(new_id(state)));
  Object subscription(ObjectType::kSubscription, 0, fields.name.empty() ? to_hex(id) : fields.name);
  subscription.set(MQBACF_SUB_ID, id);
  subscription.set(MQBACF_DESTINATION_CORREL_ID, id);
  subscription.set(MQIACF_SUB_TYPE, MQSUBTYPE_API);
  subscription.set(MQIACF_DURABLE_SUBSCRIPTION,
                   asks(fields, MQSO_DURABLE) ? MQSUB_DURABLE_YES : MQSUB_DURABLE_NO);
  subscription.set(MQCA_TOPIC_NAME, fields.object_name);
  subscription.set(MQCA_TOPIC_STRING, route.topic_string);
  subscription.set(MQIACF_WILDCARD_SCHEMA, asks(fields, MQSO_WILDCARD_CHAR) ? MQWS_CHAR : MQWS_TOPIC);
  subscription.set(MQCACF_SUB_SELECTOR, fields.selection);
  subscription.set(MQIACF_SUB_LEVEL, fields.level);
  subscription.set(MQCACF_SUB_USER_ID, principal.user);
  return subscription;
}

Status check_can_resume(State& state, const Principal& principal, const SubscribeRequest& request,
                        const Object& existing) {
  const SubscriptionFields& fields = request.fields;
  if (!asks(fields, MQSO_RESUME) && !asks(fields, MQSO_ALTER)) {
    return Error{MQRC_SUB_ALREADY_EXISTS,
                 fmt::format("subscription '{}' exists. Add MQSO_RESUME", fields.name)};
  }
  const Subscription& held = state.subscriptions.at(fields.name);
  if (!held.holders.empty() && !(held.shared && request.shared)) {
    return Error{MQRC_SUBSCRIPTION_IN_USE, fmt::format("subscription '{}' is open already", fields.name)};
  }
  if (existing.number(MQIACF_VARIABLE_USER_ID) == MQVU_FIXED_USER &&
      existing.text(MQCACF_SUB_USER_ID) != principal.user) {
    return Error{MQRC_IDENTITY_MISMATCH,
                 fmt::format("subscription '{}' belongs to another user", fields.name)};
  }
  const Route route = resolve_topic(state.catalog, "", existing.text(MQCA_TOPIC_STRING));
  TENACE_TRY(route.status);
  const uint32_t right = asks(fields, MQSO_ALTER) ? kSubscribeRight : kResumeRight;
  TENACE_TRY(require_rights(state, principal, {ObjectType::kTopic, route.first().name(), right}));
  if (!asks(fields, MQSO_ALTER)) return {};
  if (asks(fields, MQSO_DURABLE) != is_durable(existing)) {
    return Error{MQRC_DURABILITY_NOT_ALTERABLE, "a subscription's durability cannot be altered"};
  }
  const Route asked = resolve_topic(state.catalog, fields.object_name, fields.topic_string);
  if (asked.status.ok() && asked.topic_string != route.topic_string) {
    return Error{MQRC_TOPIC_NOT_ALTERABLE,
                 "a subscription's topic cannot be altered. Remove it and subscribe again"};
  }
  if (!fields.selection.empty() && fields.selection != existing.text(MQCACF_SUB_SELECTOR)) {
    return Error{MQRC_SELECTOR_NOT_ALTERABLE, "a subscription's selector cannot be altered"};
  }
  return {};
}

SubscriptionFields fields_of(const Object& subscription, const SubscriptionFields& asked) {
  int32_t options =
      asked.options & (kSubscribeActions | MQSO_FAIL_IF_QUIESCING | MQSO_ALTERNATE_USER_AUTHORITY);
  if (is_durable(subscription)) options |= MQSO_DURABLE;
  if (is_managed(subscription)) options |= MQSO_MANAGED;
  if (subscription.number(MQIACF_REQUEST_ONLY) == MQRU_PUBLISH_ON_REQUEST)
    options |= MQSO_PUBLICATIONS_ON_REQUEST;
  options |=
      subscription.number(MQIACF_VARIABLE_USER_ID) == MQVU_ANY_USER ? MQSO_ANY_USERID : MQSO_FIXED_USERID;
  options |=
      subscription.number(MQIACF_WILDCARD_SCHEMA) == MQWS_CHAR ? MQSO_WILDCARD_CHAR : MQSO_WILDCARD_TOPIC;
  return {options,
          subscription.text(MQCA_TOPIC_NAME),
          subscription.text(MQCA_TOPIC_STRING),
          asked.name,
          subscription.text(MQCACF_SUB_USER_DATA),
          subscription.text(MQCACF_SUB_SELECTOR),
          subscription.text(MQBACF_DESTINATION_CORREL_ID),
          subscription.number(MQIACF_PUB_PRIORITY),
          subscription.text(MQBACF_ACCOUNTING_TOKEN),
          subscription.text(MQCACF_APPL_IDENTITY_DATA),
          subscription.number(MQIACF_EXPIRY),
          subscription.number(MQIACF_SUB_LEVEL)};
}

// The right to subscribe is the right to read a managed queue, so there is no further check.
HandleId open_managed_queue(State& state, Connection& connection, const Object& subscription) {
  Handle handle;
  handle.name = subscription.text(MQCACF_DESTINATION);
  handle.options = MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE;
  handle.route = resolve(state.catalog, handle.name, "");
  handle.queue = state.find_queue(handle.name);
  handle.created_queue = !is_durable(subscription);
  return handle.queue == nullptr ? MQHO_NONE : adopt_handle(state, connection, std::move(handle)).id;
}

SubscribeReply attach(State& state, Connection& connection, const SubscribeRequest& request,
                      const std::string& name) {
  const Object& subscription = *state.catalog.find(ObjectType::kSubscription, name);
  Subscription& held = state.subscriptions.at(name);
  held.status.active_connection = connection.id;
  held.holders.push_back(connection.id);
  held.shared = request.shared;
  Handle handle;
  handle.object_type = MQOT_TOPIC;
  handle.topic_string = subscription.text(MQCA_TOPIC_STRING);
  handle.subscription = name;
  return {
      {},
      is_managed(subscription) ? open_managed_queue(state, connection, subscription) : request.destination,
      adopt_handle(state, connection, std::move(handle)).id,
      fields_of(subscription, request.fields),
      subscription.text(MQBACF_SUB_ID),
      subscription.text(MQCACF_DESTINATION)};
}

struct Subscribed {
  SubscribeReply reply;
  std::string name;
  bool is_new;
};

Result<Subscribed> subscribe_to(State& state, ConnectionId id, const SubscribeRequest& request) {
  const SubscriptionFields& fields = request.fields;
  TENACE_ASSIGN(Connection* const connection, find_connection(state, id));
  TENACE_TRY(check_subscription_fields(fields));
  TENACE_TRY(check_not_quiescing(state, asks(fields, MQSO_FAIL_IF_QUIESCING)));
  TENACE_TRY(check_handle_room(state, *connection));
  TENACE_ASSIGN(const Principal principal,
                acting_principal(state, *connection, asks(fields, MQSO_ALTERNATE_USER_AUTHORITY),
                                 request.alternate_user));
  const Object* existing = state.catalog.find(ObjectType::kSubscription, fields.name);
  if (existing != nullptr) {
    TENACE_TRY(check_can_resume(state, principal, request, *existing));
  } else if (!asks(fields, MQSO_CREATE)) {
    return Error{MQRC_NO_SUBSCRIPTION,
                 fmt::format("there is no subscription '{}'. Add MQSO_CREATE", fields.name)};
  }
  TENACE_ASSIGN(Object subscription,
                existing != nullptr ? *existing : new_subscription(state, principal, fields));
  const std::string name = subscription.name();
  const bool is_new = existing == nullptr;
  if (is_new || asks(fields, MQSO_ALTER)) {
    TENACE_TRY(set_alterable(state, *connection, request, subscription));
    TENACE_TRY(complete_subscription(state, subscription));
    save_object(state, std::move(subscription));
  }
  return Subscribed{attach(state, *connection, request, name), name, is_new};
}

Result<std::string> subscription_behind(State& state, ConnectionId id, HandleId handle_id, int32_t options) {
  TENACE_ASSIGN(Connection* const connection, find_connection(state, id));
  TENACE_ASSIGN(const Handle* const handle, find_handle(*connection, handle_id));
  if ((options & ~MQSRO_FAIL_IF_QUIESCING) != 0)
    return Error{MQRC_OPTIONS_ERROR, "MQSRO.Options is not valid"};
  TENACE_TRY(check_not_quiescing(state, options != 0));
  if (!state.subscriptions.contains(handle->subscription)) {
    return Error{MQRC_HOBJ_ERROR, "the handle is not that of a subscription, or the subscription has ended"};
  }
  return handle->subscription;
}

}  // namespace
}  // namespace core

void Engine::subscribe(ConnectionId connection, SubscribeRequest request,
                       std::function<void(SubscribeReply)> done) {
  Result<core::Subscribed> result = core::subscribe_to(*state_, connection, request);
  if (!result.ok()) return core::answer(*state_, connection, std::move(done), SubscribeReply{result.error()});
  if (!result->is_new ||
      (request.fields.options & (MQSO_NEW_PUBLICATIONS_ONLY | MQSO_PUBLICATIONS_ON_REQUEST)) != 0) {
    return core::answer(*state_, connection, std::move(done), std::move(result->reply));
  }
  core::send_retained(*state_, result->name,
                      [this, connection, done = std::move(done), reply = result->reply](int32_t) {
                        core::answer_if_connected(*state_, connection, done, SubscribeReply(reply));
                      });
}

void Engine::request_retained(ConnectionId connection, HandleId subscription, int32_t options,
                              std::function<void(RetainedReply)> done) {
  const Result<std::string> name = core::subscription_behind(*state_, connection, subscription, options);
  if (!name.ok()) return core::answer(*state_, connection, std::move(done), RetainedReply{name.error()});
  core::send_retained(*state_, *name, [this, connection, done = std::move(done)](int32_t sent) {
    const Error none{MQRC_NO_RETAINED_MSG, "no retained publication matches the subscription"};
    core::answer_if_connected(*state_, connection, done, RetainedReply{sent > 0 ? Outcome() : none, sent});
  });
}

}  // namespace tenace
