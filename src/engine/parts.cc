#include "engine/parts.h"

namespace tenace::core {

Parts::Parts(Store& store, const Clock& clock, Random& random, Logger& logger)
    : store(store), clock(clock), random(random), logger(logger) {
  messages.add_observer(audiences);
  messages.add_observer(retained);
  messages.add_observer(held_reports);
  messages.add_observer(expiry);
  messages.add_observer(delays);
  messages.add_observer(triggers);
  messages.add_observer(reallocator);

  cluster_records.add_observer(proxies);
  cluster_records.add_observer(reallocator);
  lookups.set_observer([this] { reallocator.reconsider(); });

  definitions.add_observer(audiences);
  definitions.add_observer(subscriptions);
  definitions.add_observer(expiry);
  definitions.add_observer(delays);
  definitions.add_observer(triggers);
  definitions.add_observer(performance_events);
  definitions.add_observer(statistics);
  definitions.add_observer(monitor);

  producer.set_topic_sink(publisher);
  producer.add_observer(reports);
  producer.add_observer(expiry);
  producer.add_observer(triggers);
  producer.add_observer(performance_events);

  handover.add_observer(reports);
  handover.add_observer(expiry);
  handover.add_observer(performance_events);

  store_tick.set_steady(clock.steady_ms() + kStoreTickIntervalMs);
}

void Parts::tick_store() {
  store_tick.set_steady(clock.steady_ms() + kStoreTickIntervalMs);
  store.tick();
}

}  // namespace tenace::core
