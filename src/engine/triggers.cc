#include "engine/triggers.h"

#include <algorithm>

#include "base/text.h"
#include "engine/delivery.h"
#include "engine/put_rules.h"
#include "engine/queues.h"
#include "engine/replies.h"
#include "engine/work.h"

namespace tenace::core {
namespace {

bool triggers(const Object& queue) {
  return queue.number(MQIA_TRIGGER_CONTROL) == MQTC_ON && queue.number(MQIA_TRIGGER_TYPE) != MQTT_NONE &&
         queue.number(MQIA_INHIBIT_GET) == MQQA_GET_ALLOWED;
}

bool is_transmission(const Object& queue) { return queue.number(MQIA_USAGE) == MQUS_TRANSMISSION; }

bool has_monitor(const State& state, const Object& queue) {
  if (!triggers(queue) || is_transmission(queue)) return false;
  const LocalQueue* initiation = state.find_queue(queue.text(MQCA_INITIATION_Q_NAME));
  return initiation != nullptr && initiation->input_handles > 0 &&
         state.catalog.find(ObjectType::kProcess, queue.text(MQCA_PROCESS_NAME)) != nullptr;
}

int trigger_priority(const Object& queue) {
  return std::clamp(queue.number(MQIA_TRIGGER_MSG_PRIORITY), 0, kMaxPriority);
}

uint64_t messages_needed(const Object& queue) {
  return queue.number(MQIA_TRIGGER_TYPE) == MQTT_DEPTH ? queue.number(MQIA_TRIGGER_DEPTH) : 1;
}

Message trigger_message(State& state, const Object& queue, const Object& process, const Object& initiation) {
  MQTM trigger = {MQTM_DEFAULT};
  set_field(trigger.QName, queue.name());
  set_field(trigger.ProcessName, process.name());
  set_field(trigger.TriggerData, queue.text(MQCA_TRIGGER_DATA));
  trigger.ApplType = process.number(MQIA_APPL_TYPE);
  set_field(trigger.ApplId, process.text(MQCA_APPL_ID));
  set_field(trigger.EnvData, process.text(MQCA_ENV_DATA));
  set_field(trigger.UserData, process.text(MQCA_USER_DATA));
  const MQMD md = queue_manager_descriptor(state, MQFMT_TRIGGER, initiation);
  return {md,
          {Persistence::kNotPersistent, Decider::kQueueManager},
          SharedBytes(std::string(bytes_of(trigger))),
          ""};
}

void send_trigger(State& state, QueueId id) {
  const auto found = state.queues.find(id);
  if (found == state.queues.end() || found->second.deleted) return;
  const Object& queue = state.definition(found->second);
  if (!has_monitor(state, queue)) return;
  const std::string& initiation = queue.text(MQCA_INITIATION_Q_NAME);
  UnitOfWork work;
  const Status sent = deliver_or_dead_letter(
      state, initiation, "",
      trigger_message(state, queue, *state.catalog.find(ObjectType::kProcess, queue.text(MQCA_PROCESS_NAME)),
                      *state.catalog.find(ObjectType::kQueue, initiation)),
      work);
  if (!sent.ok()) {
    return log_refusal(state, "TEN2004",
                       "Queue " + queue.name() + " was not triggered: " + sent.error().text);
  }
  // Initiation queues that trigger each other would never stop.
  work.triggers.clear();
  if (queue.number(MQIA_TRIGGER_TYPE) == MQTT_DEPTH) {
    Object disarmed = queue;
    disarmed.set(MQIA_TRIGGER_CONTROL, MQTC_OFF);
    save_object(state, std::move(disarmed));
  }
  commit_work(state, std::move(work), {});
}

}  // namespace

void trigger_on_put(State& state, LocalQueue& queue, int priority, UnitOfWork& work) {
  const Object& definition = state.definition(queue);
  if (!has_monitor(state, definition) || priority < trigger_priority(definition)) return;
  const int32_t type = definition.number(MQIA_TRIGGER_TYPE);
  if (type != MQTT_EVERY) {
    const uint64_t count = queue.messages.count_from_priority(trigger_priority(definition));
    // TRIGINT gives a second chance to a queue whose triggered program never came.
    const bool is_overdue =
        type == MQTT_FIRST && state.clock.steady_ms() - queue.last_trigger_ms >=
                                  state.catalog.queue_manager().number(MQIA_TRIGGER_INTERVAL);
    if (queue.input_handles > 0 || (count != messages_needed(definition) && !is_overdue)) return;
  }
  queue.last_trigger_ms = state.clock.steady_ms();
  work.triggers.push_back(queue.id);
}

void send_triggers(State& state, const std::vector<QueueId>& queues) {
  // Later, because a depth trigger changes a definition that the caller may be using.
  for (const QueueId id : queues) state.completions.add(0, [&state, id] { send_trigger(state, id); });
}

void trigger_for_backlog(State& state, LocalQueue& queue) {
  trigger_channel(state, queue);
  const Object& definition = state.definition(queue);
  if (!has_monitor(state, definition) || queue.input_handles > 0 ||
      queue.messages.count_from_priority(trigger_priority(definition)) < messages_needed(definition)) {
    return;
  }
  queue.last_trigger_ms = state.clock.steady_ms();
  send_triggers(state, {queue.id});
}

void trigger_for_monitor(State& state, const LocalQueue& initiation_queue) {
  if (initiation_queue.temporary) return;
  for (auto& [name, queue] : state.queues_by_name) {
    if (queue->messages.counts().all > 0 &&
        state.definition(*queue).text(MQCA_INITIATION_Q_NAME) == initiation_queue.name) {
      trigger_for_backlog(state, *queue);
    }
  }
}

void trigger_after_change(State& state, LocalQueue& queue, const Object& before) {
  const Object& after = state.definition(queue);
  constexpr Selector kConditions[] = {MQIA_TRIGGER_CONTROL, MQIA_TRIGGER_TYPE, MQIA_TRIGGER_DEPTH,
                                      MQIA_TRIGGER_MSG_PRIORITY, MQIA_INHIBIT_GET};
  if (std::ranges::any_of(kConditions, [&](Selector s) { return before.number(s) != after.number(s); })) {
    trigger_for_backlog(state, queue);
  }
}

void trigger_channel(State& state, LocalQueue& queue) {
  if (queue.input_handles > 0 || queue.channel_trigger_due || queue.messages.counts().all == 0) return;
  const Object& definition = state.definition(queue);
  if (!is_transmission(definition) || !triggers(definition) ||
      queue.messages.count_from_priority(trigger_priority(definition)) < messages_needed(definition)) {
    return;
  }
  queue.channel_trigger_due = true;
  state.completions.add(0, [&state, name = queue.name] {
    if (LocalQueue* due = state.find_queue(name)) due->channel_trigger_due = false;
    if (state.channel_trigger) state.channel_trigger(name);
  });
}

}  // namespace tenace::core
