#include "engine/pubsub/publisher.h"

#include <algorithm>

#include <fmt/core.h>

#include "catalog/streaming.h"
#include "catalog/topic_tree.h"
#include "engine/definitions/open_route.h"

namespace tenace::core {
namespace {

int32_t topic_setting(const Route& route, Selector selector) {
  return topic_that_sets(route, selector).number(selector);
}

int32_t level_of(const Subscription* subscription) {
  return subscription->definition->number(MQIACF_SUB_LEVEL);
}

// A program hears one reason for all causes. The queue manager must tell a full disk, which it waits out.
Status as_failure(Reason reason, const Status& cause, const Publisher::Options& options) {
  if (cause.ok() || (options.connection == 0 && cause.reason() == MQRC_Q_SPACE_NOT_AVAILABLE)) return cause;
  return Error{reason, cause.error().text};
}

}  // namespace

// Only the highest SUBLEVEL that is not above the publication's level gets it. That is how one intercepts.
std::vector<Subscription*> Publisher::subscribers(Publication& publication, const Options& options) {
  const int32_t level = std::min(options.level, publication.forwarded_level().value_or(options.level));
  const int64_t now_ms = clock_.wall_ms();
  std::vector<Subscription*> matches = subscriptions_.matching(publication.topic().topic_string);
  int32_t top_level = 0;
  std::erase_if(matches, [&](const Subscription* match) {
    budget_.spend_on_look();
    const bool is_own = options.connection != 0 && match->status.active_connection == options.connection;
    if ((is_own && (options.put_options & MQPMO_NOT_OWN_SUBS) != 0) || level_of(match) > level ||
        match->definition->number(MQIACF_REQUEST_ONLY) == MQRU_PUBLISH_ON_REQUEST ||
        !publication.is_for(*match, now_ms)) {
      return true;
    }
    top_level = std::max(top_level, level_of(match));
    return false;
  });
  std::erase_if(matches, [&](const Subscription* match) { return level_of(match) != top_level; });
  return matches;
}

Result<Route> Publisher::admit(const Route& route, Draft& draft) {
  TENACE_TRY(guard_.check_pubsub());
  TENACE_TRY(check_not_inhibited(route, MQIA_INHIBIT_PUT));
  Route topic =
      route.first().type() == ObjectType::kTopic ? route : resolve_topic(catalog_, "", route.topic_string);
  TENACE_TRY(topic.status);
  if (topic_setting(topic, MQIA_INHIBIT_PUB) == MQTA_PUB_INHIBITED) {
    return Error{MQRC_PUT_INHIBITED, fmt::format("topic '{}' has PUB(DISABLED)", topic.topic_string)};
  }
  TENACE_TRY(producer_.check_queue_manager_length(draft));
  for (const int32_t cap : {expiry_cap(route), expiry_cap(topic)}) {
    if (draft.outlives(cap)) draft.md.Expiry = cap;
  }
  return topic;
}

Outcome Publisher::publish(const Route& route, Draft draft, const Options& options, UnitOfWork& work) {
  TENACE_ASSIGN(const Route topic, admit(route, draft));
  if ((options.put_options & MQPMO_SUPPRESS_REPLYTO) != 0) {
    set_field(draft.md.ReplyToQ, "");
    set_field(draft.md.ReplyToQMgr, "");
  }

  const int32_t required =
      topic_setting(topic, draft.persistence.persistent() ? MQIA_PM_DELIVERY : MQIA_NPM_DELIVERY);
  Publication publication(topic, std::move(draft), false);
  const std::vector<Subscription*> matches = subscribers(publication, options);
  // An interceptor decides what the later subscribers see, retained or not.
  const bool retains =
      (options.put_options & MQPMO_RETAIN) != 0 && (matches.empty() || level_of(matches.front()) <= 1);
  if (matches.size() + (retains ? 1 : 0) > 1) publication.share_data();

  const Savepoint savepoint(work);
  Status status;
  for (auto match = matches.begin(); match != matches.end() && status.ok(); ++match) {
    const Status sent = send(**match, publication, work);
    if (!sent.ok() &&
        (required == MQDLV_ALL || (required == MQDLV_ALL_DUR && is_durable(*(*match)->definition)))) {
      status = as_failure(MQRC_PUBLICATION_FAILURE, sent, options);
    }
  }
  if (status.ok() && retains)
    status = as_failure(MQRC_PUT_NOT_RETAINED, retained_.retain(publication, work), options);
  if (!status.ok()) work_.roll_back(work, savepoint);
  const bool warns =
      status.ok() && matches.empty() && (options.put_options & MQPMO_WARN_IF_NO_SUBS_MATCHED) != 0;
  return warns ? Outcome::warning(MQRC_NO_SUBS_MATCHED) : Outcome(status);
}

Status Publisher::publish_copy(const Route& route, const Draft& draft, UnitOfWork& work) {
  const Outcome outcome = publish(route, draft, {}, work);
  return outcome.failed() ? Error{outcome.reason, outcome.text} : Status();
}

Status Publisher::send(Subscription& subscription, const Publication& publication, UnitOfWork& work) {
  const Object& definition = *subscription.definition;
  const Producer::Address address{definition.text(MQCACF_DESTINATION),
                                  definition.text(MQCACF_DESTINATION_Q_MGR)};
  const Object* queue = definition.number(MQIACF_PUB_PRIORITY) == MQPRI_PRIORITY_AS_Q_DEF
                            ? catalog_.find(ObjectType::kQueue, address.queue)
                            : nullptr;
  Draft copy = publication.copy_for(
      subscription, queue != nullptr ? queue->number(MQIA_DEF_PRIORITY) : publication.draft().md.Priority);
  origin_.give_id(copy.md.MsgId);

  const Status sent =
      topic_setting(publication.topic(), MQIA_USE_DEAD_LETTER_Q) == MQUSEDLQ_NO
          ? producer_.send(address, Producer::Chosen::kByDefinition, copy, work)
          : producer_.send_or_dead_letter(address, Producer::Chosen::kByDefinition, copy, work);
  if (!sent.ok()) {
    const std::string text =
        fmt::format("a publication on '{}' did not reach subscription '{}': {}",
                    publication.topic().topic_string, definition.name(), sent.error().text);
    log_.note("TEN2006", text);
    return Error{sent.reason(), text};
  }
  ++subscription.status.publications;
  subscription.status.last_publication_wall_ms = clock_.wall_ms();
  return {};
}

}  // namespace tenace::core
