#include "engine/subscriptions.h"

#include <algorithm>
#include <ctime>
#include <set>

#include <fmt/core.h>

#include "catalog/kinds.h"
#include "catalog/topic_tree.h"
#include "engine/messages.h"
#include "engine/queues.h"
#include "engine/topic_match.h"

namespace tenace::core {
namespace {

// SYSTEM.DEFAULT.SUB only holds defaults.
bool is_template(const Object& subscription) {
  return subscription.name() == subscription.kind().default_object;
}

std::string index_key(const Object& subscription) {
  const std::string& topic = subscription.text(MQCA_TOPIC_STRING);
  return has_wildcard(topic, subscription.number(MQIACF_WILDCARD_SCHEMA)) ? "" : topic;
}

int64_t altered_wall_ms(const Object& object) {
  tm parts{};
  strptime((object.text(MQCA_ALTERATION_DATE) + object.text(MQCA_ALTERATION_TIME)).c_str(),
           "%Y-%m-%d%H.%M.%S", &parts);
  // The stamp drops the fraction of its second, and a subscription must not expire early.
  return timegm(&parts) * 1000 + 999;
}

Result<Route> route_of(const State& state, const Object& subscription) {
  const std::string& topic_string = subscription.text(MQCA_TOPIC_STRING);
  std::string_view object_name = subscription.text(MQCA_TOPIC_NAME);
  // A definition that was displayed or dumped has the whole string already.
  const Object* object = state.catalog.find(ObjectType::kTopic, object_name);
  if (object != nullptr && !topic_string.empty() &&
      (topic_string + "/").starts_with(object->text(MQCA_TOPIC_STRING) + "/")) {
    object_name = "";
  }
  Route route = resolve_topic(state.catalog, object_name, topic_string);
  TENACE_TRY(route.status);
  return route;
}

Status give_managed_queue(State& state, const Route& route, Object& subscription) {
  const bool durable = is_durable(subscription);
  const Selector model_selector = durable ? MQCA_MODEL_DURABLE_Q : MQCA_MODEL_NON_DURABLE_Q;
  const std::string& model_name = topic_that_sets(route, model_selector).text(model_selector);
  const Object* found = state.catalog.find(ObjectType::kQueue, model_name);
  if (found == nullptr || !found->is_queue(MQQT_MODEL)) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME,
                 fmt::format("the topic's model queue {} is not defined", model_name)};
  }
  Object model = *found;
  model.set(MQIA_DEFINITION_TYPE, durable ? MQQDT_PERMANENT_DYNAMIC : MQQDT_TEMPORARY_DYNAMIC);
  TENACE_ASSIGN(std::string queue,
                create_dynamic_queue(state, model,
                                     fmt::format("{}{}DURABLE.*", kManagedQueuePrefix, durable ? "" : "N"),
                                     subscription.text(MQCACF_SUB_USER_ID)));
  subscription.set(MQCACF_DESTINATION, std::move(queue));
  subscription.set(MQCACF_DESTINATION_Q_MGR, state.catalog.name());
  return {};
}

Status check_topic_admits(const Route& route, const Object& subscription) {
  if (topic_that_sets(route, MQIA_INHIBIT_SUB).number(MQIA_INHIBIT_SUB) == MQTA_SUB_INHIBITED) {
    return Error{MQRC_SUB_INHIBITED, fmt::format("topic '{}' has SUB(DISABLED)", route.topic_string)};
  }
  if (is_durable(subscription) &&
      topic_that_sets(route, MQIA_DURABLE_SUB).number(MQIA_DURABLE_SUB) == MQSUB_DURABLE_INHIBITED) {
    return Error{MQRC_DURABILITY_NOT_ALLOWED, fmt::format("topic '{}' has DURSUB(NO)", route.topic_string)};
  }
  return {};
}

void delete_if_abandoned(State& state, const std::string& name) {
  const LocalQueue* queue = state.find_queue(name);
  if (queue != nullptr && queue->managed && queue->handles == 0 && check_can_empty(*queue, true).ok()) {
    delete_object(state, ObjectType::kQueue, name);
  }
}

std::set<std::string> destinations(const State& state) {
  std::set<std::string> names;
  for (const auto& [name, object] : state.catalog.all(ObjectType::kSubscription)) {
    names.insert(object.text(MQCACF_DESTINATION));
  }
  return names;
}

}  // namespace

bool is_durable(const Object& subscription) {
  return subscription.number(MQIACF_DURABLE_SUBSCRIPTION) != MQSUB_DURABLE_NO;
}

bool is_managed(const Object& subscription) {
  return subscription.number(MQIACF_DESTINATION_CLASS) == MQDC_MANAGED;
}

Status complete_subscription(State& state, Object& subscription) {
  if (is_template(subscription)) return {};
  TENACE_TRY(compile_selector(subscription.text(MQCACF_SUB_SELECTOR)));
  TENACE_ASSIGN(const Route route, route_of(state, subscription));
  subscription.set(MQCA_TOPIC_STRING, route.topic_string);
  const Object* old = state.catalog.find(ObjectType::kSubscription, subscription.name());
  if (old == nullptr) {
    TENACE_TRY(check_topic_admits(route, subscription));
    if (state.subscriptions.size() >= kMaxSubscriptions) {
      return Error{MQRC_RESOURCE_PROBLEM,
                   fmt::format("there are already {} subscriptions", kMaxSubscriptions)};
    }
  }
  if (old != nullptr) subscription.set(MQBACF_SUB_ID, old->text(MQBACF_SUB_ID));
  if (old == nullptr && subscription.number(MQIACF_SUB_TYPE) != MQSUBTYPE_API) {
    subscription.set(MQBACF_SUB_ID, std::string(bytes_of(new_id(state))));
  }
  if (!is_managed(subscription)) {
    if (!subscription.text(MQCACF_DESTINATION).empty()) return {};
    return Error{MQRC_DEST_NAME_ERROR, "a subscription needs a queue in DEST, or DESTCLAS(MANAGED)"};
  }
  if (old == nullptr || !is_managed(*old)) return give_managed_queue(state, route, subscription);
  subscription.set(MQCACF_DESTINATION, old->text(MQCACF_DESTINATION));
  return {};
}

void index_subscription(State& state, const Object& subscription) {
  const std::string& name = subscription.name();
  Subscription kept;
  if (const Object* old = state.catalog.find(ObjectType::kSubscription, name)) {
    kept = state.subscriptions.at(name);
    unindex_subscription(state, *old);
  }
  Subscription& indexed = state.subscriptions[name] = {{}, INT64_MAX, kept.status, kept.holders, kept.shared};
  if (is_template(subscription)) return;
  Result<MessageSelector> selector = compile_selector(subscription.text(MQCACF_SUB_SELECTOR));
  indexed.selector = selector.ok() ? std::move(*selector) : [](const Message&) { return false; };
  if (const int32_t expiry = subscription.number(MQIACF_EXPIRY); expiry != MQEI_UNLIMITED) {
    indexed.expires_wall_ms = altered_wall_ms(subscription) + int64_t{expiry} * 100;
  }
  state.subscriptions_by_topic.emplace(index_key(subscription), name);
}

void unindex_subscription(State& state, const Object& subscription) {
  auto [indexed, end] = state.subscriptions_by_topic.equal_range(index_key(subscription));
  while (indexed != end && indexed->second != subscription.name()) ++indexed;
  if (indexed != end) state.subscriptions_by_topic.erase(indexed);
  state.subscriptions.erase(subscription.name());
}

Status check_subscription_close(const State& state, const std::string& name, int32_t options) {
  if (options != MQCO_NONE && options != MQCO_KEEP_SUB && options != MQCO_REMOVE_SUB) {
    return Error{MQRC_OPTIONS_ERROR,
                 "a subscription closes with MQCO_NONE, MQCO_KEEP_SUB or MQCO_REMOVE_SUB"};
  }
  const Object* subscription = state.catalog.find(ObjectType::kSubscription, name);
  if (options == MQCO_KEEP_SUB && subscription != nullptr && !is_durable(*subscription)) {
    return Error{MQRC_OPTION_NOT_VALID_FOR_TYPE, "only a durable subscription can be kept"};
  }
  return {};
}

void release_subscription(State& state, const std::string& name, ConnectionId holder) {
  const Object* subscription = state.catalog.find(ObjectType::kSubscription, name);
  if (subscription == nullptr) return;
  Subscription& held = state.subscriptions.at(name);
  if (const auto own = std::ranges::find(held.holders, holder); own != held.holders.end())
    held.holders.erase(own);
  held.status.active_connection = held.holders.empty() ? 0 : held.holders.back();
  if (held.holders.empty() && !is_durable(*subscription)) end_subscription(state, name);
}

void end_subscription(State& state, const std::string& name) {
  const Object* subscription = state.catalog.find(ObjectType::kSubscription, name);
  if (subscription == nullptr) return;
  const std::string queue = is_managed(*subscription) ? subscription->text(MQCACF_DESTINATION) : "";
  // A handle that outlives its subscription must not touch a later one of the same name.
  for (const ConnectionId connection : state.subscriptions.at(name).holders) {
    const auto holder = state.connections.find(connection);
    if (holder == state.connections.end()) continue;
    for (auto& [id, handle] : holder->second.handles) {
      if (handle.subscription == name) handle.subscription = kEndedSubscription;
    }
  }
  delete_object(state, ObjectType::kSubscription, name);
  delete_if_abandoned(state, queue);
}

void end_subscriptions_to(State& state, const std::string& queue) {
  std::vector<std::string> names;
  for (const auto& [name, object] : state.catalog.all(ObjectType::kSubscription)) {
    if (!is_durable(object) && object.text(MQCACF_DESTINATION) == queue) names.push_back(name);
  }
  for (const std::string& name : names) end_subscription(state, name);
}

void sweep_subscriptions(State& state) {
  std::vector<std::string> names;
  for (const auto& [name, subscription] : state.subscriptions) {
    if (subscription.expires_wall_ms <= state.clock.wall_ms()) names.push_back(name);
  }
  for (const std::string& name : std::exchange(names, {})) end_subscription(state, name);
  for (const auto& [name, queue] : state.queues_by_name) {
    if (queue->managed && queue->handles == 0) names.push_back(name);
  }
  if (names.empty()) return;
  const std::set<std::string> in_use = destinations(state);
  for (const std::string& name : names) {
    if (!in_use.contains(name)) delete_if_abandoned(state, name);
  }
}

}  // namespace tenace::core
