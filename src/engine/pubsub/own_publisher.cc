#include "engine/pubsub/own_publisher.h"

#include <algorithm>

#include "catalog/topic_tree.h"
#include "message/charset.h"

namespace tenace::core {

bool OwnPublisher::has_subscriber(const std::string& topic_string) {
  const std::vector<Subscription*> matches = subscriptions_.matching(topic_string);
  if (matches.empty()) return false;
  const Route topic = resolve_topic(catalog_, "", topic_string);
  return std::ranges::any_of(matches, [&](const Subscription* match) { return !is_blocked(topic, *match); });
}

void OwnPublisher::publish(const std::string& topic_string, std::string pcf, std::string_view only_to) {
  const Route route = resolve_topic(catalog_, "", topic_string);
  if (!route.status.ok()) return;
  Draft draft{origin_.own_descriptor(MQFMT_PCF, route.first()),
              {Persistence::kNotPersistent, Decider::kQueueManager},
              {},
              SharedBytes(std::move(pcf))};
  draft.md.CodedCharSetId = kUtf8Ccsid;
  draft.md.Priority = 0;
  if (!publisher_.admit(route, draft).ok()) return;
  Publication publication(route, std::move(draft), !only_to.empty());
  UnitOfWork work;
  for (Subscription* match : subscriptions_.matching(topic_string)) {
    const bool is_chosen = only_to.empty() || match->definition->name() == only_to;
    // A failure is logged.
    if (is_chosen && publication.is_for(*match, clock_.wall_ms()))
      static_cast<void>(publisher_.send(*match, publication, work, Publisher::IfRefused::kFail));
  }
  work_.commit(work);
}

}  // namespace tenace::core
