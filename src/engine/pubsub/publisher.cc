#include "engine/pubsub/publisher.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "catalog/streaming.h"
#include "catalog/topic_tree.h"
#include "engine/definitions/open_route.h"

namespace tenace::core {
namespace {

int32_t topic_setting(const Route& route, Selector selector) {
  return topic_that_sets(route, selector).number(selector);
}

// A program hears one reason for all causes. The queue manager must tell a full disk, which it waits out.
Status as_failure(Reason reason, const Status& cause, const PublishOptions& options) {
  if (cause.ok() || (options.connection == 0 && cause.reason() == MQRC_Q_SPACE_NOT_AVAILABLE)) return cause;
  return Error{reason, cause.error().text};
}

}  // namespace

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

Outcome Publisher::publish(const Route& route, Draft draft, const PublishOptions& options, UnitOfWork& work) {
  TENACE_ASSIGN(const std::unique_ptr<Fanout> fanout, begin(route, std::move(draft), options));
  return finish(*fanout, work);
}

Result<std::unique_ptr<Fanout>> Publisher::begin(const Route& route, Draft draft,
                                                 const PublishOptions& options) {
  TENACE_ASSIGN(Route topic, admit(route, draft));
  if ((options.put_options & MQPMO_SUPPRESS_REPLYTO) != 0) {
    set_field(draft.md.ReplyToQ, "");
    set_field(draft.md.ReplyToQMgr, "");
  }
  std::vector<uint64_t> matches;
  for (const Subscription* match : subscriptions_.matching(topic.topic_string))
    matches.push_back(match->serial);
  // The caller's bytes may last no longer than its call.
  if (Fanout::is_wide(matches.size())) draft.data = SharedBytes(std::string(draft.data.view()));
  return std::make_unique<Fanout>(std::move(topic), std::move(draft), options, std::move(matches));
}

std::optional<Outcome> Publisher::go_on(Fanout& fanout, UnitOfWork& work) {
  // Topic objects may have come and gone since the last turn.
  fanout.topic_ = resolve_topic(catalog_, "", fanout.topic_.topic_string);
  if (fanout.topic_.status.ok()) return advance(fanout, work, true);
  if (fanout.savepoint_) work_.roll_back(work, *fanout.savepoint_);
  return Outcome(fanout.topic_.status);
}

// Only the highest SUBLEVEL that is not above the publication's level gets it. That is how one intercepts.
void Publisher::judge(Fanout& fanout, const Subscription& match, int64_t now_ms) {
  const PublishOptions& options = fanout.options_;
  const int32_t level = match.definition->number(MQIACF_SUB_LEVEL);
  const bool is_own = options.connection != 0 && match.status.active_connection == options.connection;
  if ((is_own && (options.put_options & MQPMO_NOT_OWN_SUBS) != 0) || level < fanout.top_level_ ||
      level > std::min(options.level, fanout.publication_.forwarded_level().value_or(options.level)) ||
      match.definition->number(MQIACF_REQUEST_ONLY) == MQRU_PUBLISH_ON_REQUEST ||
      !fanout.publication_.is_for(match, now_ms)) {
    return;
  }
  if (std::exchange(fanout.top_level_, level) < level) fanout.chosen_.clear();
  fanout.chosen_.push_back(match.serial);
}

std::optional<Outcome> Publisher::advance(Fanout& fanout, UnitOfWork& work, bool may_pause) {
  for (const int64_t now_ms = clock_.wall_ms(); fanout.judged_ < fanout.matches_.size(); ++fanout.judged_) {
    if (may_pause && budget_.exhausted()) return std::nullopt;
    budget_.spend_on_message();
    if (const Subscription* match = subscriptions_.find_by_serial(fanout.matches_[fanout.judged_]))
      judge(fanout, *match, now_ms);
  }

  Publication& publication = fanout.publication_;
  const int32_t put_options = fanout.options_.put_options;
  // An interceptor decides what the later subscribers see, retained or not.
  const bool retains = (put_options & MQPMO_RETAIN) != 0 && fanout.top_level_ <= 1;
  const bool spreads = (put_options & MQPMO_SCOPE_QMGR) == 0 && fanout.top_level_ <= 1;
  const std::vector<std::string> members =
      spreads ? proxies_.members_for(fanout.topic_) : std::vector<std::string>();
  if (fanout.chosen_.size() + members.size() + (retains ? 1 : 0) > 1) publication.share_data();
  if (!fanout.savepoint_) fanout.savepoint_.emplace(work);

  const int32_t required = topic_setting(
      fanout.topic_, publication.draft().persistence.persistent() ? MQIA_PM_DELIVERY : MQIA_NPM_DELIVERY);
  Status status;
  for (; fanout.sent_ < fanout.chosen_.size() && status.ok(); ++fanout.sent_) {
    if (may_pause && budget_.exhausted()) return std::nullopt;
    Subscription* subscription = subscriptions_.find_by_serial(fanout.chosen_[fanout.sent_]);
    const Status sent = subscription != nullptr ? send(*subscription, publication, work) : Status();
    if (sent.ok()) continue;
    budget_.spend_on_message();
    if (required == MQDLV_ALL || (required == MQDLV_ALL_DUR && is_durable(*subscription->definition)))
      status = as_failure(MQRC_PUBLICATION_FAILURE, sent, fanout.options_);
  }
  if (status.ok()) status = send_to_members(members, fanout, required, work);
  if (status.ok() && retains)
    status = as_failure(MQRC_PUT_NOT_RETAINED, retained_.retain(publication, work), fanout.options_);
  if (!status.ok()) work_.roll_back(work, *fanout.savepoint_);
  const bool warns = status.ok() && fanout.chosen_.empty() && members.empty() &&
                     (put_options & MQPMO_WARN_IF_NO_SUBS_MATCHED) != 0;
  return warns ? Outcome::warning(MQRC_NO_SUBS_MATCHED) : Outcome(status);
}

// A member counts as a durable subscriber, since it may have some.
Status Publisher::send_to_members(const std::vector<std::string>& members, Fanout& fanout, int32_t required,
                                  UnitOfWork& work) {
  for (const std::string& member : members) {
    const Object definition = Proxies::subscription_of(member);
    Subscription proxy{.definition = &definition};
    const Status sent = send(proxy, fanout.publication_, work);
    if (required != MQDLV_ALL_AVAIL) TENACE_TRY(as_failure(MQRC_PUBLICATION_FAILURE, sent, fanout.options_));
  }
  return {};
}

Status Publisher::publish_copy(const Route& route, const Draft& draft, UnitOfWork& work) {
  const Outcome outcome = publish(route, draft, {}, work);
  return outcome.failed() ? Error{outcome.reason, outcome.text} : Status();
}

Status Publisher::send(Subscription& subscription, const Publication& publication, UnitOfWork& work,
                       IfRefused if_refused) {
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
      if_refused == IfRefused::kFail ||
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
  tally_.add(counts::kPublished, copy.persistence.persistent());
  tally_.add(counts::kPublishedBytes, copy.persistence.persistent(), copy.size());
  subscription.status.publications = {subscription.status.publications.count + 1, clock_.wall_ms()};
  return {};
}

}  // namespace tenace::core
