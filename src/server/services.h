#pragma once

#include <memory>

#include "admin/command.h"
#include "base/alarm.h"
#include "base/executor.h"
#include "base/home.h"
#include "base/random.h"
#include "server/control_verbs.h"
#include "server/service.h"

// The parts that nothing but Parts has to name. Each enters itself in the `verbs` or `controls` that it is
// given. With `automatic` false (strmqm -ns), listeners, channels and programs do not start by themselves.
namespace tenace {

class Accounts;
class Admission;
class ChannelTls;
class DiskStore;
class Doors;
class EventLoop;

void add_bridges_verb(const admin::QueueManager& manager, ControlVerbs& verbs);
void add_snapshot_verb(const admin::QueueManager& manager, ControlVerbs& verbs);
void add_status_verb(const admin::QueueManager& manager, ControlVerbs& verbs);
void add_transaction_verbs(const admin::QueueManager& manager, ControlVerbs& verbs);
std::unique_ptr<Service> make_administration(const admin::QueueManager& manager, ControlVerbs& verbs);
std::unique_ptr<Service> make_monitoring(const admin::QueueManager& manager, const QueueManagerPaths& paths,
                                         const DiskStore& store, Executor& executor, ControlVerbs& verbs,
                                         Controls& controls);

std::unique_ptr<Service> make_local_door(Doors& doors, EventLoop& loop, const QueueManagerPaths& paths);
std::unique_ptr<Service> make_client_channels(Doors& doors, Engine& engine, Logger& logger,
                                              Controls& controls);
std::unique_ptr<Service> make_listeners(Doors& doors, EventLoop& loop, Executor& executor,
                                        const admin::QueueManager& manager, Controls& controls,
                                        bool automatic);
std::unique_ptr<Service> make_access_service(Engine& engine, Accounts& accounts, Logger& logger,
                                             ControlVerbs& verbs, Controls& controls);
std::unique_ptr<Service> make_message_channels(Doors& doors, EventLoop& loop, ChannelTls& tls,
                                               Controls& controls, Logger& logger, bool automatic);
// They run only if `allowed`.
std::unique_ptr<Service> make_service_programs(const admin::QueueManager& manager,
                                               const QueueManagerPaths& paths, Alarms& alarms,
                                               Controls& controls, bool automatic, bool allowed);

}  // namespace tenace
