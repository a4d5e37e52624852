#include "auth/authority.h"

#include <algorithm>

namespace tenace {

Status check_authority(const Catalog& catalog, const Principal& principal, const Access& access) {
  if (principal.owner) return {};
  const std::string& group = catalog.queue_manager().text(kAdmittedGroup);
  if (!group.empty() && std::ranges::count(principal.groups, group) > 0) return {};
  return Error{MQRC_NOT_AUTHORIZED,
               "user '" + principal.user + "' may not use '" + std::string(access.name) +
                   "': only the queue manager's owner and the group in ADMGROUP are admitted. To admit a "
                   "group: ALTER QMGR ADMGROUP('name')"};
}

}  // namespace tenace
