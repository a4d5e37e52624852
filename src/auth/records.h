#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "auth/principal.h"
#include "catalog/catalog.h"

// Authority records: what a user or a group may do with the objects that a profile covers.
namespace tenace {

inline constexpr std::string_view kQueueManagerProfile = "self";
inline constexpr std::string_view kClassProfile = "@class";  // Holds the right to create objects of a type.
inline constexpr std::string_view kEveryoneGroup = "nobody";

// PCF's values, which are stored.
enum EntityType : int32_t { kPrincipalEntity = 1, kGroupEntity = 2 };

struct Entity {
  int32_t type = kPrincipalEntity;
  std::string name;

  bool operator==(const Entity&) const = default;
};

struct AuthorityRecord {
  int32_t object_type = MQOT_Q;
  Entity entity;
  std::string profile;
  uint32_t rights = 0;

  std::string key() const;  // Its name in the catalog.
  Object to_object() const;
  static AuthorityRecord from_object(const Object& object);
  bool covers(std::string_view name) const;
};

// The user, its groups, and the group that everyone is in.
std::vector<Entity> entities_of(const Principal& principal);

// Only the entity's most specific profile counts. Null if none covers the name.
const Object* record_that_applies(const Catalog& catalog, const Entity& entity, int32_t object_type,
                                  std::string_view name);
// What the entities have between them, the right to create included.
uint32_t recorded_rights(const Catalog& catalog, const std::vector<Entity>& entities, int32_t object_type,
                         std::string_view name);

}  // namespace tenace
