#include "engine/definitions/definitions.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace::core {
namespace {

constexpr size_t kMaxDynamicPrefix = 32;

// What does not outlive the process, and so is never logged.
bool is_temporary(const Object& object) {
  if (object.type() == ObjectType::kSubscription) return !is_durable(object);
  return object.is_queue(MQQT_LOCAL) && object.number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC;
}

bool is_dynamic(const Object& object) {
  return object.is_queue(MQQT_LOCAL) && object.number(MQIA_DEFINITION_TYPE) != MQQDT_PREDEFINED;
}

}  // namespace

bool is_durable(const Object& subscription) {
  return subscription.number(MQIACF_DURABLE_SUBSCRIPTION) != MQSUB_DURABLE_NO;
}

Queue& Definitions::create_queue(const Object& definition, QueueId id) {
  Queue& queue = queues_.create(definition, id);
  queue.statistics.period_start_ms = clock_.steady_ms();
  queue.temporary = is_temporary(definition);
  if (definition.name() == kClusterTransmissionQueue)
    queue.by_correlation_id = std::make_unique<std::map<Id, uint64_t>>();
  queue.managed = is_dynamic(definition) && definition.name().starts_with(kManagedQueuePrefix);
  return queue;
}

const Object& Definitions::install(Object object, QueueId queue) {
  const ObjectType type = object.type();
  const std::string name = object.name();
  const Object* old = catalog_.find(type, name);
  const std::optional<Object> before = old != nullptr ? std::optional(*old) : std::nullopt;
  TENACE_CHECK(!before || before->is_queue(MQQT_LOCAL) == object.is_queue(MQQT_LOCAL));
  catalog_.put(std::move(object));

  const Object& installed = *catalog_.find(type, name);
  if (!before && installed.is_queue(MQQT_LOCAL)) create_queue(installed, queue);
  if (!before && is_dynamic(installed)) ++dynamic_queues_;
  for (DefinitionObserver* observer : observers_)
    observer->on_defined(installed, before ? &*before : nullptr);
  return installed;
}

void Definitions::load(StoredObject stored) { install(std::move(stored.object), stored.queue); }

StateChange Definitions::stored_form(const Object& object) const {
  return storing(object, object.is_queue(MQQT_LOCAL) ? queues_.find(object.name())->id : kNoQueue);
}

void Definitions::log(std::vector<StateChange> changes, std::span<const Slot> removed) {
  messages_.discard(removed, std::move(changes), [this] { completions_.change_durable(); });
}

void Definitions::tell_listeners(ObjectType type, const std::string& name) {
  if (listeners_.empty()) return;
  completions_.add(0, [this, type, name] {
    for (const Listener& listener : listeners_) listener(type, name);
  });
}

void Definitions::save(Object object, std::string_view cause) {
  const bool is_logged = !is_temporary(object);
  HistoryEntry entry{.type = object.type()};
  if (const Object* old = is_logged ? catalog_.find(object.type(), object.name()) : nullptr)
    entry.before = *old;
  // First, so that what the observers set off waits for this change too.
  if (is_logged) completions_.change_started();
  const Object& saved = install(std::move(object), kNoQueue);
  if (is_logged) {
    std::vector<StateChange> changes{stored_form(saved)};
    entry.name = saved.name();
    entry.after = saved;
    history_.record(std::move(entry), changes, cause);
    log(std::move(changes));
  }
  tell_listeners(saved.type(), saved.name());
}

void Definitions::save_all(const std::vector<Object>& objects) {
  completions_.change_started();
  std::vector<StateChange> changes;
  for (const Object& object : objects) changes.push_back(stored_form(install(object, kNoQueue)));
  log(std::move(changes));
}

void Definitions::record(HistoryEntry change) {
  completions_.change_started();
  std::vector<StateChange> changes;
  history_.record(std::move(change), changes);
  log(std::move(changes));
}

void Definitions::note_drop(Queue& queue, uint64_t count, uint64_t persistent, std::string_view cause,
                            HistoryEntry& entry) {
  entry.dropped = count;
  entry.dropped_persistent = persistent;
  if (count == 0 || cause.empty()) return;
  queue.count(counts::kPurges);
  queue.count(counts::kPurged, 0, count);
  logger_.warning("TEN2010", fmt::format("Dropped {} message{} from queue {} ({} persistent) because of {}.",
                                         count, count == 1 ? "" : "s", queue.name, persistent, cause));
}

bool Definitions::retire_queue(Queue& queue, std::string_view cause, HistoryEntry& entry,
                               std::vector<StateChange>& changes) {
  TENACE_CHECK(queue.temporary || queue.messages.counts().uncommitted == 0);
  const uint64_t persistent =
      queue.messages.counts().depth[1] + std::ranges::count_if(queue.set_aside, [&](Slot slot) -> bool {
        return messages_.entry(slot).persistent;
      });
  note_drop(queue, queue.held(), persistent, cause, entry);
  queues_.mark_deleted(queue);
  if (persistent > 0) changes.push_back(Disposal::marker(queue.id));
  for (DefinitionObserver* observer : observers_) observer->on_queue_deleted(queue);
  return persistent > 0;
}

void Definitions::erase(ObjectType type, const std::string& name, std::string_view cause) {
  const Object* object = catalog_.find(type, name);
  TENACE_CHECK(object != nullptr);
  const bool is_logged = !is_temporary(*object) || history_.operator_is_acting();
  if (is_logged) completions_.change_started();
  for (DefinitionObserver* observer : observers_) observer->on_erasing(*object);

  std::vector<StateChange> changes{erasing(*object)};
  HistoryEntry entry{.type = type, .name = name};
  if (Queue* queue = object->is_queue(MQQT_LOCAL) ? queues_.find(name) : nullptr) {
    disposal_.start(*queue, retire_queue(*queue, cause, entry, changes));
  }
  if (is_logged) {
    entry.before = *object;
    history_.record(std::move(entry), changes, cause);
    log(std::move(changes));
  }
  tell_listeners(type, name);
  if (is_dynamic(*object)) --dynamic_queues_;
  catalog_.erase(type, name);
}

void Definitions::clear(Queue& queue, std::string_view cause) {
  TENACE_CHECK(queue.users.all == 0);
  if (queue.held() == 0) return;
  const Object& definition = *queue.definition;
  completions_.change_started();
  std::vector<StateChange> changes;
  HistoryEntry entry{.type = ObjectType::kQueue, .name = queue.name};
  disposal_.start(queue, retire_queue(queue, cause, entry, changes));
  Queue& successor = create_queue(definition, kNoQueue);
  successor.statistics = queue.statistics;
  successor.statistics.depth.set(0);
  if (!successor.temporary) changes.push_back(stored_form(definition));
  history_.record(std::move(entry), changes, cause);
  log(std::move(changes));
}

void Definitions::remove_messages(Queue& queue, std::span<const Slot> slots, std::string_view cause) {
  HistoryEntry entry{.type = ObjectType::kQueue, .name = queue.name};
  note_drop(queue, slots.size(),
            std::ranges::count_if(slots, [&](Slot slot) -> bool { return messages_.entry(slot).persistent; }),
            cause, entry);
  completions_.change_started();
  std::vector<StateChange> changes;
  if (entry.dropped > 0) history_.record(std::move(entry), changes, cause);
  log(std::move(changes), slots);
}

Result<std::string> Definitions::dynamic_name(std::string_view pattern) {
  std::string name(pattern);
  if (pattern.ends_with('*') && pattern.size() <= kMaxDynamicPrefix + 1) {
    name = fmt::format("{}{:016X}", pattern.substr(0, pattern.size() - 1), ids_.next_number());
  }
  if (!is_object_name(name)) {
    return Error{MQRC_DYNAMIC_Q_NAME_ERROR,
                 fmt::format("DynamicQName '{}' is not a queue name, or up to {} characters of one and a '*'",
                             pattern, kMaxDynamicPrefix)};
  }
  if (catalog_.find(ObjectType::kQueue, name) != nullptr) {
    return Error{MQRC_OBJECT_ALREADY_EXISTS,
                 fmt::format("queue {} exists. End DynamicQName with '*' to get a unique name", name)};
  }
  return name;
}

Result<Queue*> Definitions::create_dynamic_queue(const Object& model, std::string_view pattern,
                                                 const std::string& creator) {
  if (dynamic_queues_ >= kMaxDynamicQueues) {
    return Error{MQRC_RESOURCE_PROBLEM,
                 fmt::format("there are already {} dynamic queues. Delete those that are no longer used",
                             kMaxDynamicQueues)};
  }
  TENACE_ASSIGN(const std::string name, dynamic_name(pattern));
  Object queue = model.copy_as(MQQT_LOCAL, name);
  const bool temporary = model.number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC;
  if (!temporary) TENACE_TRY(store_.check_room());
  queue.set(MQIA_DEFINITION_TYPE, temporary ? MQQDT_TEMPORARY_DYNAMIC : MQQDT_PERMANENT_DYNAMIC);
  queue.set(kCreator, creator);
  queue.set(MQCA_CREATION_DATE, "");
  queue.set(MQCA_CREATION_TIME, "");
  stamp_object(queue, clock_.wall_ms());
  save(std::move(queue));
  return queues_.find(name);
}

Status check_can_empty(const Queue& queue, bool purge) {
  if (const uint64_t uncommitted = queue.messages.counts().uncommitted; uncommitted > 0) {
    return Error{MQRC_Q_NOT_EMPTY,
                 fmt::format("queue {} has {} uncommitted or in-doubt messages. Commit, back "
                             "out or resolve them first: DISPLAY CONN and dspmqtrn -a -q show whose they are",
                             queue.name, uncommitted)};
  }
  if (queue.held() > 0 && !purge) {
    return Error{MQRC_Q_NOT_EMPTY, fmt::format("queue {} holds {} messages. Get them, or ask for a purge",
                                               queue.name, queue.held())};
  }
  return {};
}

}  // namespace tenace::core
