#include "engine/calls/admin_calls.h"

#include <fmt/core.h>

#include "catalog/streaming.h"

namespace tenace::core {

Status AdminCalls::define(Object object) {
  const Object* old = catalog_.find(object.type(), object.name());
  if (old == nullptr) {
    TENACE_TRY(store_.check_room());
  } else if (old->type() == ObjectType::kQueue && old->subtype() != object.subtype()) {
    return Error{MQRCCF_OBJECT_WRONG_TYPE,
                 fmt::format("{} is a queue of another type. Delete it first", object.name())};
  }
  if (object.type() == ObjectType::kSubscription)
    return define_subscription(std::move(object), old == nullptr);
  // It says whether the queue is in the log, so it is fixed for life.
  if (object.is_queue(MQQT_LOCAL))
    object.set(MQIA_DEFINITION_TYPE, old != nullptr ? old->number(MQIA_DEFINITION_TYPE) : MQQDT_PREDEFINED);
  if (object.type() == ObjectType::kQueue) TENACE_TRY(check_streaming(catalog_, object, old));
  if (object.type() == ObjectType::kQueue || object.type() == ObjectType::kTopic)
    TENACE_TRY(check_expiry_cap(object));
  definitions_.save(std::move(object));
  return {};
}

Status AdminCalls::define_subscription(Object object, bool is_new) {
  const Queue* destination = queues_.find(object.text(MQCACF_DESTINATION));
  if (is_new && destination != nullptr && !destination->definition->text(MQCA_STREAM_QUEUE_NAME).empty()) {
    return Error{MQRCCF_STREAMQ_CONFLICT,
                 fmt::format("queue {} has a STREAMQ, so no subscription can deliver to it. Define a second "
                             "subscription for the copies",
                             destination->name)};
  }
  TENACE_ASSIGN(const Subscription* const saved, subscriptions_.save(std::move(object)));
  if (is_new && saved->place && saved->definition->number(MQIACF_REQUEST_ONLY) != MQRU_PUBLISH_ON_REQUEST)
    retained_.send(*saved, RetainedSender::Occasion::kNewSubscription, [](const RetainedSender::Sent&) {});
  return {};
}

Status AdminCalls::check_unused(ObjectType type, const std::string& name, bool purge) {
  const Object* object = catalog_.find(type, name);
  if (object == nullptr) return Error{MQRC_UNKNOWN_OBJECT_NAME, fmt::format("there is no object '{}'", name)};
  if (type == ObjectType::kSubscription && !subscriptions_.find(name)->holders.empty())
    return Error{MQRC_SUBSCRIPTION_IN_USE, fmt::format("an application has subscription {} open", name)};
  if (handles_.uses(*object)) {
    return Error{MQRC_OBJECT_IN_USE,
                 fmt::format("{} is open. DISPLAY CONN(*) TYPE(HANDLE) shows who has it", name)};
  }
  return object->is_queue(MQQT_LOCAL) ? check_can_empty(*queues_.find(name), purge) : Status();
}

Status AdminCalls::remove(ObjectType type, const std::string& name, bool purge, std::string_view cause) {
  TENACE_CHECK(type != ObjectType::kQueueManager);
  TENACE_TRY(check_unused(type, name, purge));
  if (type == ObjectType::kSubscription) {
    subscriptions_.end(*subscriptions_.find(name), cause);
  } else {
    definitions_.erase(type, std::string(name), cause);
  }
  return {};
}

Status AdminCalls::clear_queue(const std::string& name, std::string_view cause) {
  TENACE_TRY(check_unused(ObjectType::kQueue, name, true));
  Queue* queue = queues_.find(name);
  if (queue == nullptr) return Error{MQRC_Q_TYPE_ERROR, fmt::format("{} is not a local queue", name)};
  definitions_.clear(*queue, cause);
  return {};
}

}  // namespace tenace::core
