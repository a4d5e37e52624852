#include "audit/subscribers.h"

#include "catalog/topic_tree.h"
#include "engine/pubsub/topic_match.h"

namespace tenace::audit {

std::string topic_filter(const Site& site, const Object& subscription) {
  return resolve_topic(site.catalog, subscription.text(MQCA_TOPIC_NAME), subscription.text(MQCA_TOPIC_STRING))
      .topic_string;
}

std::vector<Subscriber> subscribers(const Estate& estate, const Site& site) {
  std::vector<Subscriber> found;
  for (const auto& [name, subscription] : site.catalog.all(ObjectType::kSubscription)) {
    const std::string& queue = subscription.text(MQCACF_DESTINATION);
    if (is_system(subscription) || queue.empty() || queue.starts_with("SYSTEM.MANAGED.")) continue;
    found.push_back({&subscription, trace(estate, site, queue, subscription.text(MQCACF_DESTINATION_Q_MGR))});
  }
  return found;
}

std::vector<Subscriber> subscribers(const Estate& estate, const Journey& publication) {
  const Leg& last = publication.legs.back();
  if (publication.ending != Ending::kDelivered || last.route.topic_string.empty()) return {};
  std::vector<Subscriber> found = subscribers(estate, *last.site);
  std::erase_if(found, [&](const Subscriber& subscriber) {
    const Object& subscription = *subscriber.subscription;
    return !core::topic_matches(topic_filter(*last.site, subscription),
                                subscription.number(MQIACF_WILDCARD_SCHEMA), last.route.topic_string);
  });
  return found;
}

}  // namespace tenace::audit
