#include "engine/definitions/open_route.h"

#include <fmt/core.h>

#include "catalog/topic_tree.h"

namespace tenace::core {
namespace {

// An open queue cannot be deleted, so its address names it. Topic objects can come and go above a topic
// string without changing where it leads.
std::vector<const Object*> fixed_steps_of(const Route& route) {
  std::vector<const Object*> steps;
  for (const Step& step : route.path) {
    if (step.object->type() != ObjectType::kTopic) steps.push_back(step.object);
  }
  return steps;
}

}  // namespace

OpenRoute::OpenRoute(const Catalog& catalog, const Queues& queues, Names names)
    : catalog_(&catalog),
      names_(std::move(names)),
      route_(resolve_names()),
      fixed_steps_(fixed_steps_of(route_)),
      version_(catalog.version()) {
  if (route_.status.ok() && route_.last().is_queue(MQQT_LOCAL)) queue_ = queues.find(route_.last().name());
}

Route OpenRoute::resolve_names() const {
  const auto& [type, name, queue_manager, topic_string, for_messages] = names_;
  const bool is_local = queue_manager.empty() || queue_manager == catalog_->name();
  if (type == ObjectType::kTopic && is_local) return resolve_topic(*catalog_, name, topic_string);
  const Object* object = type == ObjectType::kQueue && for_messages ? nullptr : catalog_->find(type, name);
  if (type == ObjectType::kQueue && (!is_local || object == nullptr))
    return resolve(*catalog_, name, queue_manager);
  if (type == ObjectType::kQueueManager && name.empty()) object = &catalog_->queue_manager();

  Route route;
  route.queue = name;
  route.queue_manager = catalog_->name();
  if (!is_local) {
    route.status = Error{MQRC_UNKNOWN_OBJECT_Q_MGR, "only queues can be opened at another queue manager"};
  } else if (object == nullptr) {
    route.status = Error{MQRC_UNKNOWN_OBJECT_NAME, fmt::format("there is no object '{}'", name)};
  } else {
    route.path.push_back({object, Decider::kLocalQueue});
  }
  return route;
}

Status OpenRoute::resolve_again() {
  if (!broken_.ok()) return broken_;
  Route route = resolve_names();
  if (queue_ != nullptr && queue_->deleted()) {
    broken_ = Error{MQRC_Q_DELETED, fmt::format("queue {} was deleted", queue_->name)};
  } else if (!route.status.ok() || fixed_steps_of(route) != fixed_steps_ || route.queue != route_.queue ||
             route.queue_manager != route_.queue_manager || route.topic_string != route_.topic_string) {
    broken_ = Error{MQRC_OBJECT_CHANGED,
                    fmt::format("{} leads elsewhere since it was opened. Open it again", names_.name)};
  } else {
    route_ = std::move(route);
    version_ = catalog_->version();
  }
  return broken_;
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
