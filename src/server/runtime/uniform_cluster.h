#pragma once

#include "catalog/catalog.h"
#include "server/node/auto_settings.h"
#include "server/runtime/start_scripts.h"

// qm.ini's AutoCluster: the MQSC that makes a member of a uniform cluster, so that one script serves them
// all.
namespace tenace {

// Before the operator's scripts: a queue manager that is named as a repository becomes one.
StartScript repository_script(const UniformCluster& cluster, const Catalog& catalog);
// After them: a sender to each other repository, named after this member's own receiver.
Result<StartScript> senders_script(const UniformCluster& cluster, const Catalog& catalog);

}  // namespace tenace
