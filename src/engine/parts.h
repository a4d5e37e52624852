#pragma once

#include "engine/calls/admin_calls.h"
#include "engine/calls/attribute_calls.h"
#include "engine/calls/channel_calls.h"
#include "engine/calls/cluster_waits.h"
#include "engine/calls/object_calls.h"
#include "engine/calls/put_calls.h"
#include "engine/calls/subscribe_calls.h"
#include "engine/calls/xa_calls.h"
#include "engine/events/expiry.h"
#include "engine/events/held_reports.h"
#include "engine/events/performance_events.h"
#include "engine/events/reallocator.h"
#include "engine/events/statistics.h"
#include "engine/pubsub/own_publisher.h"

namespace tenace::core {

// The engine put together. Each part is given what it uses, which comes before it. No part sees this.
struct Parts {
  Parts(Store& store, const Clock& clock, Random& random, Logger& logger);

  Store& store;
  const Clock& clock;
  Random& random;
  Logger& logger;

  Catalog catalog;
  Counters counters;
  Activity activity;
  Budget budget{counters.steps};
  Completions completions{counters};
  RefusalLog refusals{clock, logger};
  IdSource ids{catalog, clock, random};
  Timers timers{clock, budget};

  Queues queues{store, budget, activity.tally, random.next()};
  Messages messages{queues, store, completions, clock, logger};
  Disposal disposal{queues, messages, timers, budget};
  History history{completions, clock};
  Definitions definitions{catalog,     queues, messages, disposal, history,
                          completions, ids,    store,    clock,    logger};
  ClusterRecords cluster_records{catalog, store, logger};
  Lookups lookups{catalog.clusters(), completions, timers};
  Guard guard{catalog, refusals};
  WorkTable work{catalog, messages, store, budget, timers, clock};
  Branches branches{work, messages, clock, logger};

  Origin origin{catalog, ids, clock};
  Producer producer{catalog,  queues, messages, work, guard, origin, catalog.workload(),
                    refusals, budget, clock};

  Audiences audiences{catalog, queues, messages, timers, clock};
  Handover handover{catalog, messages, work, audiences, clock};
  Consumers consumers{messages, work, audiences, handover, guard, completions, timers, budget, clock};

  Subscriptions subscriptions{definitions, queues, ids, timers, budget, logger};
  Retained retained{definitions, queues, messages, producer, completions};
  Proxies proxies{catalog, budget};
  Publisher publisher{catalog, subscriptions, proxies,  retained, producer,       work,
                      guard,   origin,        refusals, budget,   activity.tally, clock};
  OwnPublisher own_publisher{catalog, subscriptions, publisher, work, origin, clock};
  RetainedSender retained_sender{catalog, subscriptions, retained, publisher, messages,
                                 work,    timers,        budget,   clock};

  Reports reports{definitions, producer, origin, refusals, clock};
  HeldReports held_reports{queues, messages, producer, work, timers, budget};
  Reallocator reallocator{catalog, queues,      messages, producer, work,
                          lookups, completions, timers,   budget,   refusals};
  Expiry expiry{messages, work, reports, timers, budget, clock};
  Delays delays{catalog, queues, messages, producer, publisher, reports,
                work,    timers, budget,   refusals, clock};
  Triggers triggers{definitions, queues, producer, work, origin, completions, refusals, clock};
  EventSender events{catalog, producer, work, origin, completions, refusals};
  PerformanceEvents performance_events{definitions, queues, events, completions, clock};
  Statistics statistics{catalog, queues, activity, events, completions, timers, budget, clock};

  CallMonitor monitor{catalog, activity, events};
  Handles handles{definitions, queues, producer, consumers, subscriptions, triggers, guard, monitor};
  Connections connections{catalog, handles, consumers,   work,   branches,
                          guard,   monitor, completions, timers, budget};
  ClusterWaits cluster_waits{catalog, connections, lookups};
  ObjectCalls object_calls{connections, handles, definitions, subscriptions, guard, monitor};
  WidePublications wide_publications{connections, publisher, work, timers};
  PutCalls put_calls{catalog,  connections, handles, producer, publisher, wide_publications,
                     delays,   work,        guard,   origin,   ids,       completions,
                     refusals, counters,    monitor, store,    clock};
  AttributeCalls attribute_calls{connections, definitions, clock};
  SubscribeCalls subscribe_calls{catalog, connections, handles, queues,      subscriptions, retained_sender,
                                 guard,   monitor,     ids,     completions, store,         clock};
  XaCalls xa_calls{catalog, connections, branches, work, guard, completions, refusals};
  ChannelCalls channel_calls{connections, work, completions};
  AdminCalls admin_calls{definitions, queues, handles, subscriptions, retained_sender, store};

  Wakeup store_tick{timers, [this] { tick_store(); }};

 private:
  void tick_store();
};

}  // namespace tenace::core
