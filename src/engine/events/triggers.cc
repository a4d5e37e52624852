#include "engine/events/triggers.h"

#include <algorithm>

namespace tenace::core {
namespace {

bool triggers(const Object& queue) {
  return queue.number(MQIA_TRIGGER_CONTROL) == MQTC_ON && queue.number(MQIA_TRIGGER_TYPE) != MQTT_NONE &&
         queue.number(MQIA_INHIBIT_GET) == MQQA_GET_ALLOWED;
}

int trigger_priority(const Object& queue) {
  return std::clamp(queue.number(MQIA_TRIGGER_MSG_PRIORITY), 0, kMaxPriority);
}

uint64_t messages_needed(const Object& queue) {
  return queue.number(MQIA_TRIGGER_TYPE) == MQTT_DEPTH ? queue.number(MQIA_TRIGGER_DEPTH) : 1;
}

uint64_t messages_counted(const Queue& queue) {
  return queue.messages.count_from_priority(trigger_priority(*queue.definition));
}

bool has_unread_backlog(const Queue& queue) {
  return queue.users.input == 0 && messages_counted(queue) >= messages_needed(*queue.definition);
}

bool can_be_got(const Queue& queue) {
  return queue.messages.counts().available >= messages_needed(*queue.definition);
}

std::string trigger_data(const Object& queue, const Object& process) {
  MQTM trigger = {MQTM_DEFAULT};
  set_field(trigger.QName, queue.name());
  set_field(trigger.ProcessName, process.name());
  set_field(trigger.TriggerData, queue.text(MQCA_TRIGGER_DATA));
  trigger.ApplType = process.number(MQIA_APPL_TYPE);
  set_field(trigger.ApplId, process.text(MQCA_APPL_ID));
  set_field(trigger.EnvData, process.text(MQCA_ENV_DATA));
  set_field(trigger.UserData, process.text(MQCA_USER_DATA));
  return std::string(bytes_of(trigger));
}

}  // namespace

bool Triggers::has_monitor(const Object& queue) const {
  if (!triggers(queue) || queue.number(MQIA_USAGE) == MQUS_TRANSMISSION) return false;
  const Queue* initiation = queues_.find(queue.text(MQCA_INITIATION_Q_NAME));
  return initiation != nullptr && initiation->users.input > 0 &&
         catalog_.find(ObjectType::kProcess, queue.text(MQCA_PROCESS_NAME)) != nullptr;
}

Status Triggers::on_arrival(Queue& queue, Slot slot, const Draft&, UnitOfWork& work) {
  const Object& definition = *queue.definition;
  // Initiation queues that trigger each other would never stop.
  if (sending_ || !has_monitor(definition)) return {};
  if (static_cast<int>(queues_.arrays().entries[slot].priority) < trigger_priority(definition)) return {};
  const int32_t type = definition.number(MQIA_TRIGGER_TYPE);
  int64_t& last_ms = last_trigger_ms_[queue.id];
  if (type != MQTT_EVERY) {
    // TRIGINT gives a second chance to a queue whose triggered program never came.
    const bool is_overdue = type == MQTT_FIRST && clock_.steady_ms() - last_ms >=
                                                      catalog_.queue_manager().number(MQIA_TRIGGER_INTERVAL);
    if (queue.users.input > 0) return {};
    if (messages_counted(queue) != messages_needed(definition) && !is_overdue) {
      // A branch can stay in doubt for days, and others' messages must not wait for its trigger.
      const auto awaited = awaited_work_.find(queue.id);
      if (awaited != awaited_work_.end() && work_.is_prepared(awaited->second)) {
        awaited_work_.erase(awaited);
        hidden_backlogs_.insert(queue.id);
      }
      return {};
    }
    awaited_work_[queue.id] = work_.id_of(work);
  }
  last_ms = clock_.steady_ms();
  // With FIRST and DEPTH, later puts of others relied on this one, so it triggers even if it is backed out.
  work.after_end.emplace_back([this, id = queue.id, type](bool committed) {
    if (committed || type != MQTT_EVERY) send_later(id);
  });
  return {};
}

void Triggers::on_available(Queue& queue, Slot) {
  if (hidden_backlogs_.erase(queue.id) > 0) return trigger_for_backlog(queue);
  trigger_channel(queue);
}

void Triggers::on_queue_deleted(Queue& queue) {
  last_trigger_ms_.erase(queue.id);
  awaited_work_.erase(queue.id);
  hidden_backlogs_.erase(queue.id);
}

void Triggers::on_first_reader(const Queue& initiation) {
  if (initiation.temporary) return;
  for (const std::string& name : catalog_.named_by(Catalog::kInitiation, initiation.name)) {
    if (Queue* queue = queues_.find(name)) trigger_for_backlog(*queue);
  }
}

void Triggers::on_last_reader_gone(Queue& queue) {
  if (queue.messages.counts().all == 0) return;
  // With EVERY each message has had its own.
  if (queue.definition->number(MQIA_TRIGGER_TYPE) == MQTT_EVERY) return trigger_channel(queue);
  trigger_for_backlog(queue);
}

void Triggers::on_defined(const Object& object, const Object* before) {
  if (before == nullptr || !object.is_queue(MQQT_LOCAL)) return;
  constexpr Selector kConditions[] = {MQIA_TRIGGER_CONTROL, MQIA_TRIGGER_TYPE, MQIA_TRIGGER_DEPTH,
                                      MQIA_TRIGGER_MSG_PRIORITY, MQIA_INHIBIT_GET};
  if (std::ranges::any_of(kConditions, [&](Selector s) { return before->number(s) != object.number(s); })) {
    trigger_for_backlog(*queues_.find(object.name()));
  }
}

void Triggers::trigger_for_backlog(Queue& queue) {
  trigger_channel(queue);
  if (!has_monitor(*queue.definition) || !has_unread_backlog(queue)) return;
  if (!can_be_got(queue)) return static_cast<void>(hidden_backlogs_.insert(queue.id));
  last_trigger_ms_[queue.id] = clock_.steady_ms();
  send_later(queue.id);
}

void Triggers::trigger_channel(Queue& queue) {
  if (queue.users.input > 0 || !queue.is_transmission() || !triggers(*queue.definition)) return;
  if (!has_unread_backlog(queue) || !can_be_got(queue) || !channels_due_.insert(queue.id).second) return;
  completions_.add(0, [this, id = queue.id, name = queue.name] {
    channels_due_.erase(id);
    if (start_channel_) start_channel_(name);
  });
}

// Later, because a depth trigger changes a definition that the caller may be using.
void Triggers::send_later(QueueId id) {
  completions_.add(0, [this, id] {
    const Queue* queue = queues_.find(id);
    if (queue != nullptr && !queue->deleted() && has_monitor(*queue->definition)) send(*queue);
  });
}

void Triggers::send(const Queue& queue) {
  const Object& definition = *queue.definition;
  const std::string& initiation = definition.text(MQCA_INITIATION_Q_NAME);
  const Object& process = *catalog_.find(ObjectType::kProcess, definition.text(MQCA_PROCESS_NAME));
  const Draft trigger{origin_.own_descriptor(MQFMT_TRIGGER, *queues_.find(initiation)->definition),
                      {Persistence::kNotPersistent, Decider::kQueueManager},
                      {},
                      SharedBytes(trigger_data(definition, process))};
  UnitOfWork work;
  sending_ = true;
  const Status sent =
      producer_.send_or_dead_letter({initiation}, Producer::Chosen::kByDefinition, trigger, work);
  sending_ = false;
  if (!sent.ok())
    return log_.note("TEN2004", "Queue " + queue.name + " was not triggered: " + sent.error().text);
  if (definition.number(MQIA_TRIGGER_TYPE) == MQTT_DEPTH) {
    Object disarmed = definition;
    disarmed.set(MQIA_TRIGGER_CONTROL, MQTC_OFF);
    definitions_.save(std::move(disarmed), "a depth trigger");
  }
  work_.commit(work);
}

}  // namespace tenace::core
