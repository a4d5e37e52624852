#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "auth/principal.h"
#include "server/context.h"

// From a name or a user id to a principal with its groups. A name is first looked for among the queue
// manager's own users, and then among the operating system's. One that neither knows is a principal with no
// groups.
namespace tenace {

using PrincipalFound = std::function<void(Principal)>;

// `done` runs once, on the engine thread, perhaps at once.
void find_principal(Context& context, const std::string& name, PrincipalFound done);
void find_principal(Context& context, uid_t user_id, gid_t group_id, PrincipalFound done);

// It may wait for a directory service, so it is for names that an administrator gave, and for rare events.
Principal find_principal_now(const Context& context, const std::string& name);

}  // namespace tenace
