#include "engine/pubsub/subscriptions.h"

#include <algorithm>
#include <ctime>

#include <fmt/core.h>

#include "catalog/cluster/membership.h"
#include "catalog/kinds.h"
#include "catalog/topic_tree.h"
#include "engine/pubsub/topic_match.h"

namespace tenace::core {
namespace {

constexpr int64_t kAbandonedRetryMs = 1'000;

// SYSTEM.DEFAULT.SUB only holds defaults.
bool is_template(const Object& subscription) {
  return subscription.name() == subscription.kind().default_object;
}

int64_t altered_wall_ms(const Object& object) {
  tm parts{};
  strptime((object.text(MQCA_ALTERATION_DATE) + object.text(MQCA_ALTERATION_TIME)).c_str(),
           "%Y-%m-%d%H.%M.%S", &parts);
  // The stamp drops the fraction of its second, and a subscription must not expire early.
  return timegm(&parts) * 1000 + 999;
}

Route route_of(const Catalog& catalog, const Object& subscription) {
  const std::string& topic_string = subscription.text(MQCA_TOPIC_STRING);
  std::string_view object_name = subscription.text(MQCA_TOPIC_NAME);
  // A definition that was displayed or dumped has the whole string already.
  const Object* object = find_topic(catalog, object_name);
  if (object != nullptr && !topic_string.empty() &&
      (topic_string + "/").starts_with(object->text(MQCA_TOPIC_STRING) + "/")) {
    object_name = "";
  }
  return resolve_topic(catalog, object_name, topic_string);
}

}  // namespace

bool is_managed(const Object& subscription) {
  return subscription.number(MQIACF_DESTINATION_CLASS) == MQDC_MANAGED;
}

Subscription* Subscriptions::find(std::string_view name) {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

Subscription* Subscriptions::find_by_serial(uint64_t serial) {
  const auto found = by_serial_.find(serial);
  return found == by_serial_.end() ? nullptr : found->second;
}

Subscription* Subscriptions::find_by_id(const std::string& id) {
  const auto found = names_by_id_.find(id);
  return found == names_by_id_.end() ? nullptr : find(found->second);
}

Result<Subscription*> Subscriptions::save(Object definition) {
  const std::string name = definition.name();
  const Object* old = catalog_.find(ObjectType::kSubscription, name);
  const std::string old_queue = old != nullptr && is_managed(*old) ? old->text(MQCACF_DESTINATION) : "";
  if (!is_template(definition)) {
    TENACE_TRY(compile_selector(definition.text(MQCACF_SUB_SELECTOR)));
    const Route route = route_of(catalog_, definition);
    TENACE_TRY(route.status);
    definition.set(MQCA_TOPIC_STRING, route.topic_string);
    if (old == nullptr) TENACE_TRY(check_new(route, definition));
    if (old != nullptr) {
      definition.set(MQBACF_SUB_ID, old->text(MQBACF_SUB_ID));
    } else if (definition.number(MQIACF_SUB_TYPE) != MQSUBTYPE_API) {
      definition.set(MQBACF_SUB_ID, std::string(bytes_of(ids_.next_id())));
    }
    TENACE_TRY(choose_destination(route, old, definition));
  }
  if (definition.text(MQBACF_DESTINATION_CORREL_ID).empty())
    definition.set(MQBACF_DESTINATION_CORREL_ID, std::string(definition.text(MQBACF_SUB_ID)));
  definitions_.save(std::move(definition));
  if (!old_queue.empty()) abandon_queue(old_queue, "");
  return find(name);
}

Status Subscriptions::check_new(const Route& route, const Object& definition) const {
  if (topic_that_sets(route, MQIA_INHIBIT_SUB).number(MQIA_INHIBIT_SUB) == MQTA_SUB_INHIBITED) {
    return Error{MQRC_SUB_INHIBITED, fmt::format("topic '{}' has SUB(DISABLED)", route.topic_string)};
  }
  if (is_durable(definition) &&
      topic_that_sets(route, MQIA_DURABLE_SUB).number(MQIA_DURABLE_SUB) == MQSUB_DURABLE_INHIBITED) {
    return Error{MQRC_DURABILITY_NOT_ALLOWED, fmt::format("topic '{}' has DURSUB(NO)", route.topic_string)};
  }
  if (by_name_.size() < kMaxSubscriptions) return {};
  return Error{MQRC_RESOURCE_PROBLEM, fmt::format("there are already {} subscriptions", kMaxSubscriptions)};
}

Status Subscriptions::choose_destination(const Route& route, const Object* old, Object& definition) {
  const std::string destination = definition.text(MQCACF_DESTINATION);
  const bool stays = old != nullptr && destination == old->text(MQCACF_DESTINATION);
  const Queue* managed =
      old != nullptr && is_managed(*old) ? queues_.find(old->text(MQCACF_DESTINATION)) : nullptr;
  if (is_managed(definition)) {
    // A dump names the managed queue of the queue manager that it came from.
    if (!stays && !destination.empty() && !destination.starts_with(kManagedQueuePrefix)) {
      return Error{
          MQRC_DEST_NAME_ERROR,
          fmt::format("a subscription with DESTCLAS(MANAGED) has a queue of its own, so it cannot deliver "
                      "to {}. Add DESTCLAS(PROVIDED)",
                      destination)};
    }
    if (managed == nullptr) return give_managed_queue(route, definition);
    definition.set(MQCACF_DESTINATION, managed->name);
    definition.set(MQCACF_DESTINATION_Q_MGR, catalog_.name());
    return {};
  }
  if (destination.empty())
    return Error{MQRC_DEST_NAME_ERROR, "a subscription needs a queue in DEST, or DESTCLAS(MANAGED)"};
  if (managed == nullptr || stays || managed->held() == 0) return {};
  return Error{
      MQRC_DEST_CLASS_NOT_ALTERABLE,
      fmt::format("the subscription's managed queue {} holds {} messages, which the change would strand. "
                  "Get them, or clear that queue, first",
                  managed->name, managed->held())};
}

Status Subscriptions::give_managed_queue(const Route& route, Object& definition) {
  const bool durable = is_durable(definition);
  const Selector model_selector = durable ? MQCA_MODEL_DURABLE_Q : MQCA_MODEL_NON_DURABLE_Q;
  const std::string& model_name = topic_that_sets(route, model_selector).text(model_selector);
  const Object* found = catalog_.find(ObjectType::kQueue, model_name);
  if (found == nullptr || !found->is_queue(MQQT_MODEL)) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME,
                 fmt::format("the topic's model queue {} is not defined", model_name)};
  }
  Object model = *found;
  model.set(MQIA_DEFINITION_TYPE, durable ? MQQDT_PERMANENT_DYNAMIC : MQQDT_TEMPORARY_DYNAMIC);
  TENACE_ASSIGN(const Queue* const queue,
                definitions_.create_dynamic_queue(
                    model, fmt::format("{}{}DURABLE.*", kManagedQueuePrefix, durable ? "" : "N"),
                    definition.text(MQCACF_SUB_USER_ID)));
  definition.set(MQCACF_DESTINATION, queue->name);
  definition.set(MQCACF_DESTINATION_Q_MGR, catalog_.name());
  return {};
}

void Subscriptions::on_defined(const Object& object, const Object*) {
  if (object.type() != ObjectType::kSubscription) return;
  Subscription& subscription = by_name_[object.name()];
  if (std::exchange(subscription.definition, &object) == nullptr) {
    subscription.serial = ++last_serial_;
    by_serial_.emplace(subscription.serial, &subscription);
  }
  if (is_template(object)) return;
  names_by_id_[object.text(MQBACF_SUB_ID)] = object.name();

  Result<MessageSelector> selector = compile_selector(object.text(MQCACF_SUB_SELECTOR));
  subscription.selector = selector.ok() ? std::move(*selector) : [](const Message&) { return false; };
  if (!selector.ok()) {
    logger_.error("TEN2011",
                  fmt::format("Subscription '{}' gets no publications, because its selector is not valid: "
                              "{}. Define it again.",
                              object.name(), selector.error().text));
  }

  const std::string& pattern = object.text(MQCA_TOPIC_STRING);
  const int32_t schema = object.number(MQIACF_WILDCARD_SCHEMA);
  if (subscription.place) tree_.remove(*subscription.place);
  subscription.place = tree_.add(pattern, schema, subscription);
  subscription.fixed_length = fixed_part(pattern, schema).size();

  subscription.expiry.reset();
  subscription.expires_wall_ms = INT64_MAX;
  if (const int32_t expiry = object.number(MQIACF_EXPIRY); expiry != MQEI_UNLIMITED) {
    subscription.expires_wall_ms = altered_wall_ms(object) + int64_t{expiry} * 100;
    const auto expire = [this, &subscription] {
      end(subscription,
          fmt::format("the EXPIRY of subscription '{}' of user '{}'", subscription.definition->name(),
                      subscription.definition->text(MQCACF_SUB_USER_ID)));
    };
    subscription.expiry.emplace(timers_, expire).set_wall(subscription.expires_wall_ms);
  }
}

void Subscriptions::on_erasing(const Object& object) {
  if (const Queue* queue = object.is_queue(MQQT_LOCAL) ? queues_.find(object.name()) : nullptr) {
    abandoned_.erase(queue->id);
    held_by_work_.erase(queue->id);
  }
  if (object.type() != ObjectType::kSubscription) return;
  const auto found = by_name_.find(object.name());
  TENACE_CHECK(found != by_name_.end());
  if (found->second.place) tree_.remove(*found->second.place);
  names_by_id_.erase(object.text(MQBACF_SUB_ID));
  by_serial_.erase(found->second.serial);
  by_name_.erase(found);
}

void Subscriptions::attach(Subscription& subscription, ConnectionId holder, bool shared) {
  subscription.holders.push_back(holder);
  subscription.status.active_connection = holder;
  subscription.shared = shared;
}

void Subscriptions::detach(Subscription& subscription, ConnectionId holder) {
  std::vector<ConnectionId>& holders = subscription.holders;
  const auto own = std::ranges::find(holders, holder);
  TENACE_CHECK(own != holders.end());
  holders.erase(own);
  subscription.status.active_connection = holders.empty() ? 0 : holders.back();
  if (holders.empty() && !is_durable(*subscription.definition)) end(subscription, "");
}

void Subscriptions::end(Subscription& subscription, std::string_view cause) {
  const Object& definition = *subscription.definition;
  const std::string queue = is_managed(definition) ? definition.text(MQCACF_DESTINATION) : "";
  definitions_.erase(ObjectType::kSubscription, std::string(definition.name()), cause);
  abandon_queue(queue, cause);
}

void Subscriptions::abandon_queue(const std::string& name, std::string_view cause) {
  Queue* queue = queues_.find(name);
  if (queue == nullptr || !queue->managed || !catalog_.named_by(Catalog::kDestination, name).empty()) return;
  abandoned_[queue->id] = cause.empty() && !queue->temporary ? "the end of its subscription" : cause;
  delete_if_abandoned(*queue);
  if (queue->deleted() || queue->temporary) return;
  Object marked = *queue->definition;
  marked.set(kAbandoned, 1);
  definitions_.save(std::move(marked));
}

void Subscriptions::delete_if_abandoned(Queue& queue) {
  const auto abandoned = abandoned_.find(queue.id);
  if (abandoned == abandoned_.end() || queue.users.all > 0) return;
  if (!catalog_.named_by(Catalog::kDestination, queue.name).empty()) return;
  if (queue.temporary || check_can_empty(queue, true).ok()) {
    return definitions_.erase(ObjectType::kQueue, queue.name, std::string(abandoned->second));
  }
  held_by_work_.insert(queue.id);
  if (!retry_.is_set()) retry_.set_steady(timers_.now_ms() + kAbandonedRetryMs);
}

void Subscriptions::retry_abandoned() {
  for (const QueueId id : std::exchange(held_by_work_, {})) delete_if_abandoned(*queues_.find(id));
}

void Subscriptions::on_queue_closed(Queue& queue, bool by_creator) {
  TENACE_CHECK(queue.managed && !queue.deleted());
  if (!by_creator || !queue.temporary || queue.users.input > 0) return delete_if_abandoned(queue);
  definitions_.erase(ObjectType::kQueue, queue.name, "");
  for (const std::string& name : Catalog::Names(catalog_.named_by(Catalog::kDestination, queue.name))) {
    if (Subscription& subscription = by_name_.at(name); !is_durable(*subscription.definition))
      end(subscription, "");
  }
}

void Subscriptions::clean_up_after_restart() {
  std::vector<std::string> names;
  for (const auto& [name, queue] : queues_.by_name()) {
    // Without the mark, nothing shows that anyone asked for its messages to go.
    if (queue->managed && (queue->held() == 0 || queue->definition->number(kAbandoned) != 0))
      names.push_back(name);
  }
  for (const std::string& name : names) abandon_queue(name, "");
}

}  // namespace tenace::core
