#pragma once

#include <cstdint>
#include <string_view>

#include "auth/principal.h"
#include "auth/rights.h"
#include "base/result.h"
#include "catalog/catalog.h"

namespace tenace {

// The name of the group that administers, and of the user that stands for the queue manager's owner.
inline constexpr std::string_view kAdministrators = "mqm";

struct Access {
  ObjectType type;
  std::string_view name;
  uint32_t rights;  // Right bits.
};

// The one authority check, for every door. Fails with 2035 and a text that names the user, the object, what
// is missing and how to grant it.
Status check_authority(const Catalog& catalog, const Principal& principal, const Access& access);

// The same for a put that names a member of a cluster, by the records of OBJTYPE(RQMNAME).
Status check_remote_authority(const Catalog& catalog, const Principal& principal,
                              std::string_view queue_manager, uint32_t rights);

// The owner, and the members of mqm and of the group in ADMGROUP. They have every right.
bool is_administrator(const Catalog& catalog, const Principal& principal);

// The command queue and the initiation queues: a message there makes something run, so only a grant lets one
// in.
bool is_control_queue(const Catalog& catalog, std::string_view name);

}  // namespace tenace
