#pragma once

#include "engine/produce/draft.h"
#include "engine/pubsub/subscriptions.h"
#include "message/properties.h"

namespace tenace::core {

// WILDCARD(BLOCK) hides a branch of the tree from wildcards that start above it.
bool is_blocked(const Route& topic, const Subscription& subscription);

// A message on its way to a topic's subscribers. Every copy has its persistence, and shares its data.
class Publication {
 public:
  // `topic` is from resolve_topic(), and must outlast this.
  Publication(const Route& topic, Draft draft, bool is_retained);
  Publication(const Publication&) = delete;
  Publication& operator=(const Publication&) = delete;

  const Route& topic() const { return topic_; }
  // As it was published, but for the properties that tell of an earlier delivery.
  const Draft& draft() const { return draft_; }
  // From the MQPubLevel property, which an interceptor that forwards a publication passes on.
  std::optional<int32_t> forwarded_level() const { return forwarded_level_; }
  // From now on draft() and the copies keep their data in one place, if it is long enough to be worth that.
  void share_data();

  // Whether its WILDCARD(BLOCK), its expiry and its selector let a subscription that matches have this.
  bool is_for(const Subscription& subscription, int64_t wall_ms);
  // It still needs its own MsgId. `default_priority` is the destination's.
  Draft copy_for(const Subscription& subscription, int32_t default_priority) const;

 private:
  void take_out_delivery_properties();

  const Route& topic_;
  const bool is_retained_;
  Draft draft_;
  MessageParts parts_;
  Properties other_pubsub_properties_;
  std::optional<int32_t> forwarded_level_;
  std::optional<Message> for_selectors_;
  SharedData shared_;
};

}  // namespace tenace::core
