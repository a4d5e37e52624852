#include "engine/events/performance_events.h"

namespace tenace::core {
namespace {

bool is_depth_event_due(const Object& queue, uint64_t depth, Reason reason) {
  const auto limit = [&](Selector percent) {
    return static_cast<uint64_t>(queue.number(MQIA_MAX_Q_DEPTH)) * queue.number(percent);
  };
  if (reason == MQRC_Q_DEPTH_HIGH) {
    return queue.number(MQIA_Q_DEPTH_HIGH_EVENT) == MQEVR_ENABLED &&
           depth * 100 >= limit(MQIA_Q_DEPTH_HIGH_LIMIT);
  }
  if (reason == MQRC_Q_DEPTH_LOW) {
    return queue.number(MQIA_Q_DEPTH_LOW_EVENT) == MQEVR_ENABLED &&
           depth * 100 <= limit(MQIA_Q_DEPTH_LOW_LIMIT);
  }
  return queue.number(MQIA_Q_DEPTH_MAX_EVENT) == MQEVR_ENABLED;
}

bool is_of_service(Reason reason) {
  return reason == MQRC_Q_SERVICE_INTERVAL_HIGH || reason == MQRC_Q_SERVICE_INTERVAL_OK;
}

Object rearmed(Object queue, Reason reason) {
  if (is_of_service(reason)) {
    queue.set(MQIA_Q_SERVICE_INTERVAL_EVENT, reason == MQRC_Q_SERVICE_INTERVAL_OK ? MQQSIE_HIGH : MQQSIE_OK);
    return queue;
  }
  const auto arm = [&](Selector event, bool on) { queue.set(event, on ? MQEVR_ENABLED : MQEVR_DISABLED); };
  arm(MQIA_Q_DEPTH_HIGH_EVENT, reason == MQRC_Q_DEPTH_LOW);
  arm(MQIA_Q_DEPTH_LOW_EVENT, reason != MQRC_Q_DEPTH_LOW);
  arm(MQIA_Q_DEPTH_MAX_EVENT, reason != MQRC_Q_FULL);
  return queue;
}

}  // namespace

void PerformanceEvents::on_defined(const Object& object, const Object*) {
  if (object.type() == ObjectType::kQueueManager) {
    enabled_ = object.number(MQIA_PERFORMANCE_EVENT) == MQEVR_ENABLED;
    if (!enabled_) waiting_since_ms_.clear();
  } else if (object.is_queue(MQQT_LOCAL) && object.number(MQIA_Q_SERVICE_INTERVAL_EVENT) == MQQSIE_NONE) {
    waiting_since_ms_.erase(queues_.find(object.name())->id);
  }
}

void PerformanceEvents::check_call(Queue& queue, bool is_get) {
  check_depth(queue, is_get ? MQRC_Q_DEPTH_LOW : MQRC_Q_DEPTH_HIGH);
  if (queue.definition->number(MQIA_Q_SERVICE_INTERVAL_EVENT) != MQQSIE_NONE) check_service(queue, is_get);
}

void PerformanceEvents::check_depth(Queue& queue, Reason reason) {
  if (is_depth_event_due(*queue.definition, queue.messages.depth(), reason)) raise(queue, reason);
}

void PerformanceEvents::check_service(Queue& queue, bool is_get) {
  const int64_t now_ms = clock_.steady_ms();
  int64_t& since_ms = waiting_since_ms_.try_emplace(queue.id, now_ms).first->second;
  if (!is_get && queue.messages.depth() == 1) since_ms = now_ms;
  const bool is_late = now_ms - since_ms > queue.definition->number(MQIA_Q_SERVICE_INTERVAL);
  if (is_get) since_ms = now_ms;
  if (queue.definition->number(MQIA_Q_SERVICE_INTERVAL_EVENT) == MQQSIE_HIGH) {
    if (is_late) raise(queue, MQRC_Q_SERVICE_INTERVAL_HIGH);
  } else if (is_get && !is_late) {
    raise(queue, MQRC_Q_SERVICE_INTERVAL_OK);
  }
}

void PerformanceEvents::raise(Queue& queue, Reason reason) {
  Event event(MQCMD_PERFM_EVENT, reason);
  const std::pair key(queue.id, is_of_service(reason));
  if (queue.name == event.queue() || !turning_off_.insert(key).second) return;
  const QueuePeriod period = queue.take_period(clock_.steady_ms());
  // Later, because it changes a definition that the caller is using.
  completions_.add(0, [this, key, reason] {
    turning_off_.erase(key);
    if (const Queue* still = queues_.find(key.first); still != nullptr && !still->deleted())
      definitions_.save(rearmed(*still->definition, reason), "a performance event");
  });
  sender_.raise(event.text(MQCA_BASE_OBJECT_NAME, queue.name, MQ_Q_NAME_LENGTH)
                    .count(MQIA_TIME_SINCE_RESET, period.seconds)
                    .count(MQIA_HIGH_Q_DEPTH, period.high_depth)
                    .count(MQIA_MSG_ENQ_COUNT, period.puts)
                    .count(MQIA_MSG_DEQ_COUNT, period.gets));
}

}  // namespace tenace::core
