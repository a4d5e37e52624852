#include "engine/events/depth_events.h"

#include <algorithm>

#include "message/pcf.h"

namespace tenace::core {
namespace {

constexpr std::string_view kPerformanceEventQueue = "SYSTEM.ADMIN.PERFM.EVENT";

bool is_event_due(const Object& queue, uint64_t depth, Reason reason) {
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

}  // namespace

void DepthEvents::on_defined(const Object& object, const Object*) {
  if (object.type() == ObjectType::kQueueManager)
    enabled_ = object.number(MQIA_PERFORMANCE_EVENT) == MQEVR_ENABLED;
}

void DepthEvents::on_erasing(const Object& object) {
  if (object.type() == ObjectType::kQueue) periods_.erase(object.name());
}

void DepthEvents::check(Queue& queue, Reason reason) {
  if (queue.name == kPerformanceEventQueue ||
      !is_event_due(*queue.definition, queue.messages.depth(), reason))
    return;
  Period& period = periods_.try_emplace(queue.name, Period{queue.statistics.start_steady_ms}).first->second;
  if (period.event_due) return;
  // Later, because it changes a definition that the caller is using.
  completions_.add(0, [this, name = queue.name, reason, event = take_event(queue, period, reason)] {
    if (const auto due = periods_.find(name); due != periods_.end()) {
      due->second.event_due = false;
      rearm(*queues_.find(name), reason);
    }
    if (const Status sent = send(event); !sent.ok()) {
      log_.note("TEN2007", "A depth event of queue " + name + " was dropped: " + sent.error().text);
    }
  });
}

std::string DepthEvents::take_event(Queue& queue, Period& period, Reason reason) {
  Queue::Statistics& statistics = queue.statistics;
  const int64_t now_ms = clock_.steady_ms();
  const Period past = std::exchange(period, {now_ms, statistics.puts, statistics.gets, true});
  const uint64_t depth = queue.messages.depth();
  const auto figure = [](Selector selector, uint64_t value) {
    return PcfParameter::integer(selector, static_cast<int32_t>(std::min<uint64_t>(value, INT32_MAX)));
  };
  return encode_pcf(
      {.type = MQCFT_EVENT,
       .command = MQCMD_PERFM_EVENT,
       .completion = MQCC_WARNING,
       .reason = reason,
       .parameters = {PcfParameter::text(MQCA_Q_MGR_NAME, catalog_.name(), MQ_Q_MGR_NAME_LENGTH),
                      PcfParameter::text(MQCA_BASE_OBJECT_NAME, queue.name, MQ_Q_NAME_LENGTH),
                      figure(MQIA_TIME_SINCE_RESET, (now_ms - past.start_ms) / 1000),
                      figure(MQIA_HIGH_Q_DEPTH, std::max(depth, std::exchange(statistics.high_depth, depth))),
                      figure(MQIA_MSG_ENQ_COUNT, statistics.puts - past.puts_before),
                      figure(MQIA_MSG_DEQ_COUNT, statistics.gets - past.gets_before)}});
}

void DepthEvents::rearm(const Queue& queue, Reason reason) {
  Object definition = *queue.definition;
  const auto arm = [&](Selector event, bool on) {
    definition.set(event, on ? MQEVR_ENABLED : MQEVR_DISABLED);
  };
  arm(MQIA_Q_DEPTH_HIGH_EVENT, reason == MQRC_Q_DEPTH_LOW);
  arm(MQIA_Q_DEPTH_LOW_EVENT, reason != MQRC_Q_DEPTH_LOW);
  arm(MQIA_Q_DEPTH_MAX_EVENT, reason != MQRC_Q_FULL);
  definitions_.save(std::move(definition));
}

Status DepthEvents::send(std::string event) {
  const Route route = resolve(catalog_, kPerformanceEventQueue, "");
  TENACE_TRY(route.status);
  TENACE_ASSIGN(const ResolvedPersistence persistence, decide_persistence(route, MQPER_PERSISTENCE_AS_Q_DEF));
  Draft draft{
      origin_.own_descriptor(MQFMT_EVENT, route.first()), persistence, {}, SharedBytes(std::move(event))};
  draft.md.CodedCharSetId = kUtf8Ccsid;
  UnitOfWork work;
  TENACE_TRY(producer_.send({kPerformanceEventQueue}, Producer::Chosen::kByDefinition, draft, work));
  work_.commit(work);
  return {};
}

}  // namespace tenace::core
