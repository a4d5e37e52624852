#pragma once

#include "engine/pubsub/publisher.h"

namespace tenace::core {

// The queue manager's own publications. They are PCF and never persistent, and none goes to the dead-letter
// queue: a monitor that falls behind must not fill that.
class OwnPublisher {
 public:
  OwnPublisher(const Catalog& catalog, Subscriptions& subscriptions, Publisher& publisher, WorkTable& work,
               Origin& origin, const Clock& clock)
      : catalog_(catalog),
        subscriptions_(subscriptions),
        publisher_(publisher),
        work_(work),
        origin_(origin),
        clock_(clock) {}

  // Whether a subscription names the topic, or has a wildcard that may reach it.
  bool has_subscriber(const std::string& topic_string);
  // To all subscribers, or only to the one named. To that one it is a retained publication.
  void publish(const std::string& topic_string, std::string pcf, std::string_view only_to);

 private:
  const Catalog& catalog_;
  Subscriptions& subscriptions_;
  Publisher& publisher_;
  WorkTable& work_;
  Origin& origin_;
  const Clock& clock_;
};

}  // namespace tenace::core
