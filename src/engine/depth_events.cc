#include "engine/depth_events.h"

#include <algorithm>

#include "engine/delivery.h"
#include "engine/put_rules.h"
#include "engine/queues.h"
#include "engine/replies.h"
#include "engine/work.h"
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

// Each event reports the figures since the last one.
std::string take_event(State& state, LocalQueue& queue, Reason reason) {
  const int64_t now_ms = state.clock.steady_ms();
  const LocalQueue::EventPeriod period =
      std::exchange(queue.event_period, {now_ms, queue.puts, queue.gets, queue.messages.depth()});
  const auto figure = [](Selector selector, uint64_t value) {
    return PcfParameter::integer(selector, static_cast<int32_t>(std::min<uint64_t>(value, INT32_MAX)));
  };
  return encode_pcf(
      {.type = MQCFT_EVENT,
       .command = MQCMD_PERFM_EVENT,
       .completion = MQCC_WARNING,
       .reason = reason,
       .parameters = {PcfParameter::text(MQCA_Q_MGR_NAME, state.catalog.name(), MQ_Q_MGR_NAME_LENGTH),
                      PcfParameter::text(MQCA_BASE_OBJECT_NAME, queue.name, MQ_Q_NAME_LENGTH),
                      figure(MQIA_TIME_SINCE_RESET, (now_ms - period.start_ms) / 1000),
                      figure(MQIA_HIGH_Q_DEPTH, period.high_depth),
                      figure(MQIA_MSG_ENQ_COUNT, queue.puts - period.puts_before),
                      figure(MQIA_MSG_DEQ_COUNT, queue.gets - period.gets_before)}});
}

void rearm_events(State& state, const LocalQueue& queue, Reason reason) {
  Object definition = state.definition(queue);
  const auto arm = [&](Selector event, bool on) {
    definition.set(event, on ? MQEVR_ENABLED : MQEVR_DISABLED);
  };
  arm(MQIA_Q_DEPTH_HIGH_EVENT, reason == MQRC_Q_DEPTH_LOW);
  arm(MQIA_Q_DEPTH_LOW_EVENT, reason != MQRC_Q_DEPTH_LOW);
  arm(MQIA_Q_DEPTH_MAX_EVENT, reason != MQRC_Q_FULL);
  save_object(state, std::move(definition));
}

Status send_event(State& state, std::string event) {
  const Route route = resolve(state.catalog, kPerformanceEventQueue, "");
  TENACE_TRY(route.status);
  TENACE_ASSIGN(const ResolvedPersistence persistence, decide_persistence(route, MQPER_PERSISTENCE_AS_Q_DEF));
  MQMD md = queue_manager_descriptor(state, MQFMT_EVENT, route.first());
  md.CodedCharSetId = kUtf8Ccsid;
  UnitOfWork work;
  TENACE_TRY(deliver_to(state, kPerformanceEventQueue, "",
                        {md, persistence, SharedBytes(std::move(event)), ""}, work));
  commit_work(state, std::move(work), {});
  return {};
}

}  // namespace

void check_depth_event(State& state, LocalQueue& queue, Reason reason) {
  queue.event_period.high_depth = std::max(queue.event_period.high_depth, queue.messages.depth());
  if (queue.event_due || state.catalog.queue_manager().number(MQIA_PERFORMANCE_EVENT) != MQEVR_ENABLED ||
      queue.deleted || queue.name == kPerformanceEventQueue ||
      !is_event_due(state.definition(queue), queue.messages.depth(), reason)) {
    return;
  }
  queue.event_due = true;
  // Later, because it changes a definition that the caller is using.
  state.completions.add(0, [&state, name = queue.name, reason, event = take_event(state, queue, reason)] {
    if (LocalQueue* due = state.find_queue(name)) {
      due->event_due = false;
      rearm_events(state, *due, reason);
    }
    if (const Status sent = send_event(state, event); !sent.ok()) {
      log_refusal(state, "TEN2007", "A depth event of queue " + name + " was dropped: " + sent.error().text);
    }
  });
}

}  // namespace tenace::core
