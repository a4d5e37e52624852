#include "engine/pubsub/retained_sender.h"

#include "catalog/topic_tree.h"
#include "engine/pubsub/topic_match.h"

namespace tenace::core {
namespace {

// A busy publisher can replace a topic's publication during every read of it.
constexpr int kMaxRereads = 4;

}  // namespace

struct RetainedSender::Job {
  SubscriptionRef subscription;
  // A new subscription gets later publications as they are published, and must not get them twice.
  uint64_t last_sequence;
  std::function<void(const Sent&)> done;
  std::string topic;  // Where it has got to.
  bool topic_is_done = false;
  int rereads = 0;
  bool reading = false;
  bool running = false;
  size_t parts = 1;  // The search, and each commit that is under way.
  Sent sent;
};

void RetainedSender::send(const Subscription& subscription, Occasion occasion,
                          std::function<void(const Sent&)> done) {
  const Object& definition = *subscription.definition;
  // They are retained at level 1.
  if (definition.number(MQIACF_SUB_LEVEL) > 1) return done({});
  budget_.allow_call();
  advance(std::make_shared<Job>(
      Job{Subscriptions::ref(subscription),
          occasion == Occasion::kNewSubscription ? retained_.last_sequence() : UINT64_MAX, std::move(done),
          definition.text(MQCA_TOPIC_STRING).substr(0, subscription.fixed_length)}));
}

void RetainedSender::advance(const Pointer& job) {
  job->running = true;
  bool is_over = false;
  while (!is_over && !job->reading && !budget_.exhausted()) {
    const Subscription* subscription = subscriptions_.find(job->subscription);
    is_over = subscription == nullptr || !step(job, *subscription);
  }
  job->running = false;
  if (is_over) return finish_part(*job);
  if (job->reading) return;
  timers_.start([this, job] {
    advance(job);
    return true;
  });
}

bool RetainedSender::step(const Pointer& job, const Subscription& subscription) {
  const std::string& pattern = subscription.definition->text(MQCA_TOPIC_STRING);
  const int32_t schema = subscription.definition->number(MQIACF_WILDCARD_SCHEMA);
  budget_.spend_on_message();
  if (!has_wildcard(pattern, schema)) {
    if (job->topic_is_done) return false;
  } else if (const std::optional<MessageRef> unnamed = retained_.first_unnamed()) {
    read(job, *unnamed,
         [this, message = *unnamed](const Result<Message>& read) { retained_.learn(message, read); });
    return true;
  } else {
    std::optional<std::string> next = retained_.next_topic(job->topic, !job->topic_is_done);
    if (!next || !next->starts_with(std::string_view(pattern).substr(0, subscription.fixed_length)))
      return false;
    job->topic = std::move(*next);
  }

  job->topic_is_done = true;
  if (job->topic != pattern && !topic_matches(pattern, schema, job->topic)) return true;
  const std::optional<Retained::Current> current = retained_.current(job->topic);
  if (!current || current->sequence > job->last_sequence) return true;
  if (messages_.entry(current->message.slot).expired(clock_.wall_ms())) return true;
  read(job, current->message, [this, job, message = current->message](const Result<Message>& read) {
    // One that was replaced during the read must not arrive after its successor.
    if (!messages_.holds(message) && ++job->rereads <= kMaxRereads) {
      job->topic_is_done = false;
      return;
    }
    job->rereads = 0;
    send_one(job, job->topic, read, message);
  });
  return true;
}

void RetainedSender::read(const Pointer& job, MessageRef message,
                          std::function<void(const Result<Message>&)> then) {
  job->reading = true;
  messages_.read(message.slot, [this, job, then = std::move(then)](const Result<Message>& read) {
    if (read.ok()) budget_.spend_on_message(read->body().size());
    then(read);
    job->reading = false;
    if (!job->running) advance(job);
  });
}

void RetainedSender::send_one(const Pointer& job, const std::string& topic, const Result<Message>& read,
                              MessageRef message) {
  if (!read.ok() && messages_.holds(message) && messages_.entry(message.slot).available()) {
    messages_.set_aside(message.slot, read.error());
  }
  std::optional<Retained::Stored> stored = read.ok() ? Retained::decode(*read) : std::nullopt;
  Subscription* subscription = subscriptions_.find(job->subscription);
  const Route route = resolve_topic(catalog_, "", topic);
  if (!stored || stored->topic != topic || subscription == nullptr || !route.status.ok()) return;
  Publication publication(route, std::move(stored->draft), true);
  if (!publication.is_for(*subscription, clock_.wall_ms())) return;

  UnitOfWork work;
  if (Status sent = publisher_.send(*subscription, publication, work); !sent.ok()) {
    if (job->sent.failure.ok()) job->sent.failure = std::move(sent);
    return;
  }
  ++job->sent.count;
  ++job->parts;
  WorkTable::then(work_.commit(work), [job] { finish_part(*job); });
}

void RetainedSender::finish_part(Job& job) {
  if (--job.parts == 0) job.done(job.sent);
}

}  // namespace tenace::core
