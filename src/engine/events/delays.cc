#include "engine/events/delays.h"

#include <algorithm>

#include <fmt/core.h>

#include "catalog/cluster/membership.h"
#include "catalog/streaming.h"
#include "catalog/topic_tree.h"

namespace tenace::core {
namespace {

constexpr int64_t kLongestDelayMs = int64_t{100} * 365 * 24 * 3600 * 1000;
constexpr int64_t kShortestDelayRetryMs = 5'000;
constexpr size_t kMaxDelayedBytesInFlight = size_t{8} << 20;
constexpr size_t kStaleDelaysKept = 1'000;

}  // namespace

Status Delays::put(const OpenRoute& destination, const PutRequest& request, Draft draft, UnitOfWork& work) {
  const Route& route = destination.route();
  if (request.delay_ms > kLongestDelayMs)
    return Error{MQRC_PMO_ERROR, "the delivery delay is above 100 years"};
  if (!route.topic_string.empty()) {
    TENACE_TRY(publisher_.admit(route, draft));
  } else {
    TENACE_TRY(producer_.check_destination(route, *destination.destination(), draft));
    if ((draft.md.MsgFlags & MQMF_SEGMENTATION_ALLOWED) == 0)
      TENACE_TRY(producer_.check_length(route, draft));
    if (const int32_t cap = expiry_cap(route); draft.outlives(cap)) draft.md.Expiry = cap;
  }
  if (draft.md.Expiry != MQEI_UNLIMITED && int64_t{draft.md.Expiry} * 100 < request.delay_ms) {
    return Error{MQRC_EXPIRY_ERROR,
                 "the message would expire before its delivery delay is over. Raise its Expiry, or the "
                 "destination's CAPEXPRY"};
  }
  Queue* queue = queues_.find(kDelayQueue);
  if (queue == nullptr) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME,
                 fmt::format("delayed messages wait on local queue {}. Define it", kDelayQueue)};
  }
  TENACE_TRY(producer_.check_depth(*queue));

  const bool is_queue = route.topic_string.empty();
  const int64_t now_ms = clock_.wall_ms();
  // A bound handle keeps its instance of a cluster queue. Otherwise one is chosen when the message is due.
  const auto& bound_to = destination.names().resolving.bound_to;
  const bool is_bound =
      bound_to && !destination.chooses() &&
      (route.cluster || (is_queue && !route.remote && local_instance(catalog_, route.last())));
  const DelayedMessage message{is_bound   ? route.queue
                               : is_queue ? destination.names().name
                                          : "",
                               is_bound   ? route.queue_manager
                               : is_queue ? destination.names().queue_manager
                                          : "",
                               route.topic_string,
                               request.options,
                               request.publication_level,
                               now_ms,
                               std::move(draft)};
  // One more, because the clock counts whole milliseconds and a delay must never end early.
  return producer_.keep(kDelayQueue, message.wrap(now_ms + request.delay_ms + 1), work);
}

void Delays::load() {
  const Queue* queue = queues_.find(kDelayQueue);
  if (queue == nullptr) return;
  queue->messages.for_each([&](Slot slot) {
    if (messages_.entry(slot).available()) schedule(slot);
  });
}

void Delays::on_available(Queue& queue, Slot slot) {
  if (queue.name != kDelayQueue) return;
  if (!pruned_to_ && due_.size() > 2 * queue.held() + kStaleDelaysKept) {
    pruned_to_ = due_.begin()->first;
    timers_.start([this] { return prune_slice(); });
  }
  schedule(slot);
}

bool Delays::prune_slice() {
  for (auto next = due_.lower_bound(*pruned_to_); next != due_.end();) {
    pruned_to_ = next->first;
    if (budget_.exhausted()) return false;
    budget_.spend_on_look();
    next = messages_.holds({next->second, next->first.second}) ? std::next(next) : due_.erase(next);
  }
  pruned_to_.reset();
  return true;
}

void Delays::on_queue_deleted(Queue& queue) {
  if (queue.name != kDelayQueue) return;
  const auto stale = std::make_shared<decltype(due_)>(std::exchange(due_, {}));
  timers_.start([this, stale] {
    for (; !stale->empty() && !budget_.exhausted(); stale->erase(stale->begin())) budget_.spend_on_look();
    return stale->empty();
  });
}

void Delays::schedule(Slot slot) {
  const std::optional<int64_t> due_ms = DelayedMessage::due_wall_ms(messages_.entry(slot));
  if (!due_ms) return;
  const int64_t when_ms = std::max(*due_ms, not_before_ms_);
  due_.emplace(std::pair(when_ms, messages_.ref(slot).number), slot);
  if (when_ms < next_due_.due_ms()) next_due_.set_wall(when_ms);
}

void Delays::go_on() {
  if (!std::exchange(running_, true)) timers_.start([this] { return run_slice(); });
}

bool Delays::run_slice() {
  while (!due_.empty() && bytes_in_flight_ < kMaxDelayedBytesInFlight) {
    if (const int64_t due_ms = due_.begin()->first.first; due_ms > clock_.wall_ms()) {
      next_due_.set_wall(due_ms);
      break;
    }
    if (budget_.exhausted()) return false;
    const auto next = due_.extract(due_.begin());
    const Slot slot = next.mapped();
    budget_.spend_on_message();
    // One that is hidden comes back to the index when it shows again.
    if (!messages_.holds({slot, next.key().second}) || !messages_.entry(slot).available()) continue;
    messages_.take(slot);
    if (std::optional<Result<Message>> read; messages_.find_in_memory(slot, read)) {
      move(slot, *read);
      continue;
    }
    messages_.read(slot, [this, slot](const Result<Message>& read) {
      move(slot, read);
      running_ = false;
      go_on();
    });
    return true;
  }
  running_ = false;
  return true;
}

void Delays::move(Slot slot, const Result<Message>& read) {
  std::optional<DelayedMessage> message = read.ok() ? DelayedMessage::unwrap(*read) : std::nullopt;
  if (!message) {
    return messages_.set_aside(
        slot, read.ok() ? Error{MQRC_OBJECT_DAMAGED, "it does not say where it goes"} : read.error());
  }
  UnitOfWork work;
  if (const Status moved = deliver(*message, work); !moved.ok()) {
    log_.note("TEN2014", fmt::format("A delayed message that is due waits on {}, and is tried again: {}",
                                     kDelayQueue, moved.error().text));
    // The more there are, the longer the pause, so that the retries take a bounded share of the time.
    not_before_ms_ = clock_.wall_ms() + std::max(kShortestDelayRetryMs, static_cast<int64_t>(due_.size()));
    messages_.put_back(slot);
    not_before_ms_ = 0;
    return;
  }
  work.gets.push_back(slot);
  const size_t bytes = messages_.stored_bytes(slot);
  bytes_in_flight_ += bytes;
  WorkTable::then(work_.commit(work), [this, bytes] {
    if (std::exchange(bytes_in_flight_, bytes_in_flight_ - bytes) >= kMaxDelayedBytesInFlight) go_on();
  });
}

Status Delays::deliver(DelayedMessage& message, UnitOfWork& work) {
  Draft& draft = message.draft;
  if (draft.md.Expiry != MQEI_UNLIMITED) {
    const int64_t left =
        draft.md.Expiry - std::max<int64_t>(0, clock_.wall_ms() - message.sent_wall_ms) / 100;
    if (left <= 0) return reports_.add(draft.message(), MQFB_EXPIRATION, work);
    draft.md.Expiry = static_cast<int32_t>(left);
  }
  Outcome sent;
  if (message.topic_string.empty()) {
    sent =
        producer_.send({message.queue, message.queue_manager}, Producer::Chosen::kByDefinition, draft, work);
  } else {
    const Route topic = resolve_topic(catalog_, "", message.topic_string);
    sent = topic.status.ok()
               ? publisher_.publish(topic, draft, {message.put_options, message.publication_level}, work)
               : topic.status;
  }
  return sent.failed() ? dispose_of(message, {sent.reason, sent.text}, work) : Status();
}

// As a channel would: by the message's report options.
Status Delays::dispose_of(const DelayedMessage& message, const Error& cause, UnitOfWork& work) {
  const bool may_discard = (message.draft.md.Report & MQRO_DISCARD_MSG) != 0;
  // A dead letter can name no topic, so nothing could ever retry it.
  if (cause.reason == MQRC_Q_SPACE_NOT_AVAILABLE || (!message.topic_string.empty() && !may_discard))
    return cause;
  const Savepoint savepoint(work);
  if (!may_discard)
    TENACE_TRY(producer_.dead_letter(cause, {message.queue, message.queue_manager}, message.draft, work));
  Status reported = reports_.add(message.draft.message(), cause.reason, work);
  if (!reported.ok()) {
    work_.roll_back(work, savepoint);
    return reported;
  }
  log_.note("TEN2015", fmt::format("A delayed message was {} when it was due: {}",
                                   may_discard ? "discarded, as it asked," : "dead-lettered", cause.text));
  return {};
}

}  // namespace tenace::core
