#include "engine/definitions/open_route.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "catalog/topic_tree.h"

namespace tenace::core {
namespace {

// An open queue cannot be deleted, so its address names it. Topic objects can come and go above a topic
// string without changing where it leads, and so can the record of another member's queue.
std::vector<const Object*> fixed_steps_of(const Route& route) {
  std::vector<const Object*> steps;
  for (const Step& step : route.path) {
    if (step.object->type() != ObjectType::kTopic && step.role != Decider::kClusterQueue)
      steps.push_back(step.object);
  }
  return steps;
}

}  // namespace

OpenRoute::OpenRoute(const Catalog& catalog, const Queues& queues, Names names)
    : catalog_(&catalog), queues_(&queues), names_(std::move(names)) {
  adopt(resolve_names());
  fixed_steps_ = fixed_steps_of(route_);
  queue_ = destination_;
  if (!route_.cluster) names_.resolving.bound_to = "";
}

void OpenRoute::adopt(Route route) {
  route_ = std::move(route);
  questions_ = route_.questions;
  const bool is_settled = questions_.empty() && !(route_.cluster && route_.cluster->is_unsure);
  version_ = is_settled ? catalog_->version() : 0;
  const bool ends_at_queue = route_.status.ok() && route_.last().is_queue(MQQT_LOCAL);
  destination_ = ends_at_queue ? queues_->find(route_.last().name()) : nullptr;
}

bool OpenRoute::bind(int32_t options) {
  if (!route_.cluster) return false;
  const int32_t asked = options & (MQOO_BIND_ON_OPEN | MQOO_BIND_NOT_FIXED | MQOO_BIND_ON_GROUP);
  const int32_t by_default = route_.first().number(MQIA_DEF_BIND);
  if (asked == MQOO_BIND_ON_OPEN || (asked == 0 && by_default == MQBND_BIND_ON_OPEN)) {
    keep_to_choice();
    return true;
  }
  chooses_ = true;
  fixed_steps_.resize(route_.cluster->first_step);
  return false;
}

void OpenRoute::keep_to_choice() {
  names_.resolving.bound_to = route_.cluster && route_.remote ? route_.cluster->channel() : "";
  version_ = 0;
}

Status OpenRoute::choose_again(std::string group) {
  if (const bool is_used = std::exchange(choice_is_used_, true);
      !group.empty() || (is_used && !holds_choice_)) {
    holds_choice_ = false;
    names_.resolving.group = std::move(group);
    names_.resolving.bound_to.reset();
    version_ = 0;
  }
  return refresh();
}

void OpenRoute::hold_for(int32_t message_flags) {
  holds_choice_ = !GroupPlace{.flags = message_flags}.ends_group();
  if (holds_choice_) keep_to_choice();
}

Route OpenRoute::resolve_names() const {
  const auto& [type, name, queue_manager, topic_string, for_messages, resolving] = names_;
  const bool is_local = queue_manager.empty() || queue_manager == catalog_->name();
  if (type == ObjectType::kTopic && is_local) return resolve_topic(*catalog_, name, topic_string);
  const Object* object = type == ObjectType::kQueue && for_messages ? nullptr : catalog_->find(type, name);
  if (type == ObjectType::kQueue && (!is_local || object == nullptr))
    return resolve(*catalog_, name, queue_manager, resolving);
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

bool OpenRoute::leads_the_same_way(const Route& route) const {
  if (!route.status.ok() || route.queue != route_.queue || route.topic_string != route_.topic_string)
    return false;
  std::vector<const Object*> steps = fixed_steps_of(route);
  if (chooses_) steps.resize(fixed_steps_.size());
  return steps == fixed_steps_ && (is_free() || route.queue_manager == route_.queue_manager);
}

Status OpenRoute::resolve_again() {
  if (!broken_.ok()) return broken_;
  Route route = resolve_names();
  questions_ = route.questions;
  if (queue_ != nullptr && queue_->deleted()) {
    broken_ = Error{MQRC_Q_DELETED, fmt::format("queue {} was deleted", queue_->name)};
  } else if (!route.status.ok() &&
             (is_free() || (route_.cluster && route.status.reason() == MQRC_CLUSTER_RESOLUTION_ERROR))) {
    return route.status;
  } else if (!leads_the_same_way(route)) {
    broken_ = Error{MQRC_OBJECT_CHANGED,
                    fmt::format("{} leads elsewhere since it was opened. Open it again", names_.name)};
  } else {
    adopt(std::move(route));
  }
  return broken_;
}

Status check_not_inhibited(const Route& route, Selector inhibit) {
  const bool is_put = inhibit == MQIA_INHIBIT_PUT;
  if (is_put && route.cluster && route.cluster->all_inhibited()) {
    return Error{MQRC_CLUSTER_PUT_INHIBITED,
                 fmt::format("every instance of {} in the cluster has PUT(DISABLED)", route.cluster->sought)};
  }
  for (const Step& step : route.path) {
    if (step.object->type() != ObjectType::kQueue || step.object->number(inhibit) == 0) continue;
    return Error{is_put ? MQRC_PUT_INHIBITED : MQRC_GET_INHIBITED,
                 fmt::format("queue {0} has {1}(DISABLED). Alter it to {1}(ENABLED)", step.object->name(),
                             is_put ? "PUT" : "GET")};
  }
  return {};
}

}  // namespace tenace::core
