#include "engine/publish.h"

#include <fmt/core.h>

#include "base/text.h"
#include "catalog/topic_tree.h"
#include "engine/delivery.h"
#include "engine/handles.h"
#include "engine/messages.h"
#include "engine/replies.h"
#include "engine/retained.h"
#include "engine/subscriptions.h"
#include "engine/topic_match.h"
#include "engine/work.h"
#include "message/properties.h"

namespace tenace::core {
namespace {

int32_t topic_setting(const Route& route, Selector selector) {
  return topic_that_sets(route, selector).number(selector);
}

// WILDCARD(BLOCK) hides a branch of the tree from wildcards that start above it.
bool is_blocked(const Route& route, std::string_view fixed) {
  for (const Step& step : route.path) {
    const Object& topic = *step.object;
    if (topic.type() == ObjectType::kTopic && topic.number(MQIA_WILDCARD_OPERATION) == MQTA_BLOCK &&
        fixed.size() < topic.text(MQCA_TOPIC_STRING).size()) {
      return true;
    }
  }
  return false;
}

Properties publication_properties(const Object& subscription, const Route& route, bool is_retained) {
  if (subscription.number(MQIACF_PUBSUB_PROPERTIES) == MQPSPROP_NONE) return {};
  Properties properties{{"MQTopicString", MQTYPE_STRING, route.topic_string}};
  if (const std::string& data = subscription.text(MQCACF_SUB_USER_DATA); !data.empty()) {
    properties.push_back({"MQSubUserData", MQTYPE_STRING, data});
  }
  if (is_retained) properties.push_back({"MQIsRetained", MQTYPE_BOOLEAN, std::string(bytes_of(MQBOOL{1}))});
  return properties;
}

Message copy_for(State& state, const Object& subscription, const Route& route, const Message& message,
                 bool is_retained) {
  MQMD md = message.md();
  md.BackoutCount = 0;
  set_id(md.MsgId, new_id(state));
  if (const std::string& id = subscription.text(MQBACF_DESTINATION_CORREL_ID); !all_zero(id)) {
    ByteReader(id).copy_to(md.CorrelId, sizeof md.CorrelId);
  }
  if (const std::string& token = subscription.text(MQBACF_ACCOUNTING_TOKEN); !all_zero(token)) {
    ByteReader(token).copy_to(md.AccountingToken, sizeof md.AccountingToken);
  }
  set_field(md.ApplIdentityData, subscription.text(MQCACF_APPL_IDENTITY_DATA));
  const int32_t priority = subscription.number(MQIACF_PUB_PRIORITY);
  const Object* queue = state.catalog.find(ObjectType::kQueue, subscription.text(MQCACF_DESTINATION));
  if (priority >= 0) md.Priority = priority;
  if (priority == MQPRI_PRIORITY_AS_Q_DEF && queue != nullptr) md.Priority = queue->number(MQIA_DEF_PRIORITY);
  const Content content = add_properties({format_of(md), message.body()},
                                         publication_properties(subscription, route, is_retained));
  set_format(md, content.format);
  return {md, message.persistence(), content.data, message.put_by()};
}

// Only the highest SUBLEVEL among the matches gets a publication; level 0 gets it as well.
std::vector<const Object*> subscribers(const State& state, const Connection& publisher, const Route& route,
                                       int32_t options, const Message& message) {
  std::vector<const Object*> matches;
  int32_t top_level = 0;
  for (const std::string& key : {route.topic_string, std::string()}) {
    for (auto [at, end] = state.subscriptions_by_topic.equal_range(key); at != end; ++at) {
      const Object& subscription = *state.catalog.find(ObjectType::kSubscription, at->second);
      const bool is_own = state.subscriptions.at(at->second).status.active_connection == publisher.id;
      if ((is_own && (options & MQPMO_NOT_OWN_SUBS) != 0) ||
          subscription.number(MQIACF_REQUEST_ONLY) == MQRU_PUBLISH_ON_REQUEST ||
          !wants_publication(state, subscription, route, message)) {
        continue;
      }
      matches.push_back(&subscription);
      top_level = std::max(top_level, subscription.number(MQIACF_SUB_LEVEL));
    }
  }
  std::erase_if(matches, [&](const Object* match) {
    const int32_t level = match->number(MQIACF_SUB_LEVEL);
    return level != top_level && level != 0;
  });
  return matches;
}

Status send_to_all(State& state, const std::vector<const Object*>& matches, const Route& route,
                   const Message& message, UnitOfWork& work) {
  const int32_t required =
      topic_setting(route, message.persistence().persistent() ? MQIA_PM_DELIVERY : MQIA_NPM_DELIVERY);
  for (const Object* subscription : matches) {
    const Status sent = send_publication(state, *subscription, route, message, false, work);
    if (sent.ok()) continue;
    const std::string text = fmt::format("a publication on '{}' did not reach subscription '{}': {}",
                                         route.topic_string, subscription->name(), sent.error().text);
    log_refusal(state, "TEN2006", text);
    if (required == MQDLV_ALL || (required == MQDLV_ALL_DUR && is_durable(*subscription))) {
      return Error{MQRC_PUBLICATION_FAILURE, text};
    }
  }
  return {};
}

}  // namespace

bool wants_publication(const State& state, const Object& subscription, const Route& route,
                       const Message& message) {
  const Subscription& indexed = state.subscriptions.at(subscription.name());
  const std::string& pattern = subscription.text(MQCA_TOPIC_STRING);
  const int32_t schema = subscription.number(MQIACF_WILDCARD_SCHEMA);
  const bool matches = pattern == route.topic_string || (topic_matches(pattern, schema, route.topic_string) &&
                                                         !is_blocked(route, fixed_part(pattern, schema)));
  return matches && indexed.expires_wall_ms > state.clock.wall_ms() &&
         (!indexed.selector || indexed.selector(message));
}

Status send_publication(State& state, const Object& subscription, const Route& route, const Message& message,
                        bool is_retained, UnitOfWork& work) {
  const auto send =
      topic_setting(route, MQIA_USE_DEAD_LETTER_Q) == MQUSEDLQ_NO ? deliver_to : deliver_or_dead_letter;
  TENACE_TRY(send(state, subscription.text(MQCACF_DESTINATION), subscription.text(MQCACF_DESTINATION_Q_MGR),
                  copy_for(state, subscription, route, message, is_retained), work));
  SubscriptionStatus& status = state.subscriptions.at(subscription.name()).status;
  ++status.publications;
  status.last_publication_wall_ms = state.clock.wall_ms();
  return {};
}

Outcome publish(State& state, const Connection& publisher, const Route& route, int32_t options,
                const Message& message, UnitOfWork& work) {
  TENACE_TRY(check_not_inhibited(route, MQIA_INHIBIT_PUT));
  const Route topic = route.first().type() == ObjectType::kTopic
                          ? route
                          : resolve_topic(state.catalog, "", route.topic_string);
  if (topic_setting(topic, MQIA_INHIBIT_PUB) == MQTA_PUB_INHIBITED) {
    return Error{MQRC_PUT_INHIBITED, fmt::format("topic '{}' has PUB(DISABLED)", topic.topic_string)};
  }
  TENACE_TRY(check_queue_manager_length(state, message.body().size()));
  MQMD md = message.md();
  if ((options & MQPMO_SUPPRESS_REPLYTO) != 0) {
    set_field(md.ReplyToQ, "");
    set_field(md.ReplyToQMgr, "");
  }
  const Message publication(md, message.persistence(), message.body(), message.put_by());
  const std::vector<const Object*> matches = subscribers(state, publisher, topic, options, publication);
  const size_t puts_before = work.puts.size();
  Status sent = send_to_all(state, matches, topic, publication, work);
  if (sent.ok() && (options & MQPMO_RETAIN) != 0) sent = retain(state, topic.topic_string, publication, work);
  if (!sent.ok()) unstage_puts(state, work, puts_before);
  const bool warns = sent.ok() && matches.empty() && (options & MQPMO_WARN_IF_NO_SUBS_MATCHED) != 0;
  return warns ? Outcome::warning(MQRC_NO_SUBS_MATCHED) : Outcome(sent);
}

}  // namespace tenace::core
