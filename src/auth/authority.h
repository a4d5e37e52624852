#pragma once

#include <cstdint>
#include <string_view>

#include "auth/principal.h"
#include "auth/rights.h"
#include "base/result.h"
#include "catalog/catalog.h"

namespace tenace {

struct Access {
  ObjectType type;
  std::string_view name;
  uint32_t rights;  // Right bits.
};

// The one authority check, for every door. Fails with 2035 and a text that names the user, the object, what
// is missing and how to grant it.
Status check_authority(const Catalog& catalog, const Principal& principal, const Access& access);

}  // namespace tenace
