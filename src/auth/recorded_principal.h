#pragma once

#include <string>
#include <string_view>

#include "auth/principal.h"

namespace tenace {

// A message that makes the queue manager act later (a command, or one that asks for reports) records its
// whole principal as Message::put_by(), because a name alone does not say which groups the queue manager
// established, or whether it was the owner.
std::string record_principal(const Principal& principal);
// A bare user name gives a principal with no groups.
Principal recorded_principal(std::string_view put_by);

}  // namespace tenace
