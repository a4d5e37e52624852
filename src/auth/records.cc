#include "auth/records.h"

#include <fmt/core.h>

#include "auth/profile.h"
#include "auth/rights.h"

namespace tenace {
namespace {

// An entity's generic profiles lie together, so a check reads those and one exact profile.
std::string record_prefix(int32_t object_type, const Entity& entity, bool generic) {
  return fmt::format("{} {} {}:{} {} ", object_type, entity.type, entity.name.size(), entity.name,
                     generic ? '*' : '=');
}

uint32_t rights_in(const Object* record) {
  return record == nullptr ? 0 : static_cast<uint32_t>(record->number(MQIACF_AUTHORIZATION_LIST));
}

}  // namespace

std::string AuthorityRecord::key() const {
  return record_prefix(object_type, entity, is_generic_profile(profile)) + profile;
}

Object AuthorityRecord::to_object() const {
  Object object(ObjectType::kAuthorityRecord, 0, key());
  object.set(MQIACF_OBJECT_TYPE, object_type);
  object.set(MQIACF_ENTITY_TYPE, entity.type);
  object.set(MQCACF_ENTITY_NAME, entity.name);
  object.set(MQCACF_AUTH_PROFILE_NAME, profile);
  object.set(MQIACF_AUTHORIZATION_LIST, static_cast<int32_t>(rights));
  return object;
}

AuthorityRecord AuthorityRecord::from_object(const Object& object) {
  return {object.number(MQIACF_OBJECT_TYPE),
          {object.number(MQIACF_ENTITY_TYPE), object.text(MQCACF_ENTITY_NAME)},
          object.text(MQCACF_AUTH_PROFILE_NAME),
          rights_in(&object)};
}

bool AuthorityRecord::covers(std::string_view name) const {
  return object_type == MQOT_Q_MGR ? profile == kQueueManagerProfile : object_profile_matches(profile, name);
}

std::vector<Entity> entities_of(const Principal& principal) {
  std::vector<Entity> entities = {{kPrincipalEntity, principal.user},
                                  {kGroupEntity, std::string(kEveryoneGroup)}};
  for (const std::string& group : principal.groups) entities.push_back({kGroupEntity, group});
  return entities;
}

const Object* record_that_applies(const Catalog& catalog, const Entity& entity, int32_t object_type,
                                  std::string_view name) {
  if (object_type == MQOT_Q_MGR && name != kClassProfile) name = kQueueManagerProfile;
  const std::string exact = record_prefix(object_type, entity, false).append(name);
  const Object* best = catalog.find(ObjectType::kAuthorityRecord, exact);
  if (best != nullptr || name == kClassProfile) return best;

  const Catalog::Objects& records = catalog.all(ObjectType::kAuthorityRecord);
  const std::string prefix = record_prefix(object_type, entity, true);
  std::string best_rank;
  for (auto at = records.lower_bound(prefix); at != records.end() && at->first.starts_with(prefix); ++at) {
    const std::string& profile = at->second.text(MQCACF_AUTH_PROFILE_NAME);
    if (!object_profile_matches(profile, name)) continue;
    if (std::string rank = profile_specificity(profile); rank > best_rank) {
      best = &at->second;
      best_rank = std::move(rank);
    }
  }
  return best;
}

uint32_t recorded_rights(const Catalog& catalog, const std::vector<Entity>& entities, int32_t object_type,
                         std::string_view name) {
  uint32_t rights = 0;
  for (const Entity& entity : entities) {
    rights |= rights_in(record_that_applies(catalog, entity, object_type, name));
    rights |= rights_in(record_that_applies(catalog, entity, object_type, kClassProfile)) & kCreateRight;
  }
  return rights;
}

}  // namespace tenace
