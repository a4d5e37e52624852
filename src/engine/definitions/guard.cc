#include "engine/definitions/guard.h"

#include <algorithm>

#include <cmqcfc.h>

#include "auth/users.h"
#include "catalog/attributes.h"

namespace tenace::core {

Status Guard::logged(Status status) {
  if (!status.ok()) log_.note("AMQ8077", "Refused with 2035: " + status.error().text);
  return status;
}

Status Guard::require(const Principal& principal, const Access& access) {
  return logged(check_authority(catalog_, principal, access));
}

// IBM MQ asks for one or the other by a setting. The right to the transmission queue opens the whole cluster.
Status Guard::require_in_cluster(const Principal& principal, uint32_t rights, const Route& route) {
  if (check_authority(catalog_, principal, {ObjectType::kQueue, kClusterTransmissionQueue, rights}).ok())
    return {};
  if (route.cluster && route.cluster->sought == route.queue)
    return require(principal, {ObjectType::kQueue, route.queue, rights});
  return logged(check_remote_authority(catalog_, principal, route.queue_manager, rights));
}

Status Guard::require_on_route(const Principal& principal, uint32_t rights, const Route& route) {
  const auto require_on = [&](const Object& object) {
    return require(principal, {object.type(), object.name(), rights});
  };
  if (route.remote && route.cluster && route.cluster->first_step == 0)
    return require_in_cluster(principal, rights, route);
  if (route.first().type() != ObjectType::kTopic) TENACE_TRY(require_on(route.first()));
  // A queue-manager alias that leads back here would otherwise open every queue.
  const auto named = std::ranges::find_if(
      route.path, [](const Step& step) { return step.role != Decider::kQueueManagerAlias; });
  if (named != route.path.begin() && named != route.path.end() &&
      named->role != Decider::kTransmissionQueue) {
    TENACE_TRY(require_on(*named->object));
  }
  // No one granted it the alias, so the alias is no way round its limits.
  if (principal.channel_agent && route.path.size() > 1) TENACE_TRY(require_on(route.last()));
  if (route.topic_string.empty() || (rights & kPutRight) == 0) return {};
  const auto topic =
      std::ranges::find(route.path, ObjectType::kTopic, [](const Step& step) { return step.object->type(); });
  TENACE_CHECK(topic != route.path.end());
  return require(principal,
                 {ObjectType::kTopic, topic->object->name(), (rights & ~kPutRight) | kPublishRight});
}

Result<Principal> Guard::act_as(const Principal& caller, const std::string& alternate_user) {
  TENACE_TRY(require(caller, {ObjectType::kQueueManager, catalog_.name(), kAlternateUserRight}));
  return known_principal(catalog_, alternate_user).value_or(Principal{alternate_user});
}

Status Guard::check_policies(const Route& route) {
  if (catalog_.all(ObjectType::kPolicy).empty()) return {};
  for (const Step& step : route.path) {
    const Object* policy = catalog_.find(ObjectType::kPolicy, step.object->name());
    if (policy != nullptr && step.object->type() == ObjectType::kQueue)
      TENACE_TRY(logged(check_enforceable(*policy)));
  }
  return {};
}

Status Guard::check_pubsub() const {
  if (catalog_.queue_manager().number(MQIA_PUBSUB_MODE) != MQPSM_DISABLED) return {};
  return Error{
      MQRC_PUBSUB_INHIBITED,
      "the queue manager has PSMODE(DISABLED). To publish and subscribe: ALTER QMGR PSMODE(ENABLED)"};
}

Status Guard::check_not_quiescing(bool fail_if_quiescing) const {
  if (!quiescing_ || !fail_if_quiescing) return {};
  return Error{MQRC_Q_MGR_QUIESCING, "the queue manager is stopping. Finish the work in hand and disconnect"};
}

}  // namespace tenace::core
