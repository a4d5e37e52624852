#include "engine/queues.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/gets.h"
#include "engine/messages.h"
#include "engine/subscriptions.h"
#include "engine/triggers.h"

namespace tenace::core {
namespace {

constexpr size_t kMaxDynamicPrefix = 32;

std::string object_key(ObjectType type, std::string_view name) {
  return static_cast<char>(type) + std::string(name);
}

// What does not outlive the process, and so is never logged.
bool is_temporary(const Object& object) {
  if (object.type() == ObjectType::kSubscription) return !is_durable(object);
  return object.is_queue(MQQT_LOCAL) && object.number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC;
}

bool is_dynamic(const Object& object) {
  return object.is_queue(MQQT_LOCAL) && object.number(MQIA_DEFINITION_TYPE) != MQQDT_PREDEFINED;
}

void tell_observers(State& state, ObjectType type, const std::string& name) {
  if (state.catalog_observers.empty()) return;
  state.completions.add(0, [&state, type, name] {
    for (const auto& observer : state.catalog_observers) observer(type, name);
  });
}

Result<std::string> dynamic_name(State& state, std::string_view pattern) {
  std::string name(pattern);
  if (pattern.ends_with('*') && pattern.size() <= kMaxDynamicPrefix + 1) {
    name = fmt::format("{}{:016X}", pattern.substr(0, pattern.size() - 1), ++state.last_unique);
  }
  if (!is_object_name(name)) {
    return Error{MQRC_DYNAMIC_Q_NAME_ERROR,
                 fmt::format("DynamicQName '{}' is not a queue name, or up to {} characters of one and a '*'",
                             pattern, kMaxDynamicPrefix)};
  }
  if (state.catalog.find(ObjectType::kQueue, name) != nullptr) {
    return Error{MQRC_OBJECT_ALREADY_EXISTS,
                 fmt::format("queue {} exists. End DynamicQName with '*' to get a unique name", name)};
  }
  return name;
}

}  // namespace

void install_object(State& state, Object object, QueueId queue_id) {
  if (object.is_queue(MQQT_LOCAL) && state.find_queue(object.name()) == nullptr) {
    if (queue_id == 0) {
      while (++state.last_queue_id == 0 || state.queues.contains(state.last_queue_id)) continue;
      queue_id = state.last_queue_id;
    }
    LocalQueue& queue =
        state.queues.try_emplace(queue_id, queue_id, object.name(), state.table, state.store).first->second;
    queue.event_period.start_ms = state.clock.steady_ms();
    queue.temporary = is_temporary(object);
    queue.managed = is_dynamic(object) && object.name().starts_with(kManagedQueuePrefix);
    state.queues_by_name[object.name()] = &queue;
    if (is_dynamic(object)) ++state.dynamic_queue_count;
  }
  if (object.type() == ObjectType::kSubscription) index_subscription(state, object);
  state.catalog.put(std::move(object));
}

StateChange stored_form(const State& state, const Object& object) {
  std::string value;
  ByteWriter out(value);
  out.u32(object.is_queue(MQQT_LOCAL) ? state.find_queue(object.name())->id : 0);
  out.bytes(object.encode());
  return {StateKind::kObject, object_key(object.type(), object.name()), std::move(value)};
}

Result<StoredObject> decode_stored_object(std::string_view value) {
  ByteReader in(value);
  const QueueId queue_id = in.u32();
  TENACE_ASSIGN(Object object, Object::decode(in.rest()));
  return StoredObject{std::move(object), queue_id};
}

void log_change(State& state, std::vector<StateChange> changes, const std::vector<Slot>& slots) {
  state.completions.change_started();
  discard_messages(state, slots, std::move(changes), [&state] { state.completions.change_durable(); });
}

void save_object(State& state, Object object) {
  const ObjectType type = object.type();
  const std::string name = object.name();
  const Object* old = state.catalog.find(type, name);
  const std::optional<Object> before = old != nullptr ? std::optional(*old) : std::nullopt;
  install_object(state, std::move(object));
  const Object& saved = *state.catalog.find(type, name);
  LocalQueue* queue = saved.is_queue(MQQT_LOCAL) ? state.find_queue(name) : nullptr;
  if (!is_temporary(saved)) log_change(state, {stored_form(state, saved)});
  tell_observers(state, type, name);
  if (before && type == ObjectType::kQueue) recheck_waiters(state);
  if (before && queue != nullptr) trigger_after_change(state, *queue, *before);
}

void delete_object(State& state, ObjectType type, const std::string& name) {
  LocalQueue* queue = type == ObjectType::kQueue ? state.find_queue(name) : nullptr;
  const std::vector<Slot> slots = queue != nullptr ? surrender_messages(state, *queue) : std::vector<Slot>();
  const Object& object = *state.catalog.find(type, name);
  if (is_temporary(object)) {
    discard_messages(state, slots);
  } else {
    log_change(state, {{StateKind::kObject, object_key(type, name), std::nullopt}}, slots);
  }
  tell_observers(state, type, name);
  if (type == ObjectType::kSubscription) unindex_subscription(state, object);
  if (is_dynamic(object)) --state.dynamic_queue_count;
  state.catalog.erase(type, name);
  if (queue == nullptr) return;
  state.queues_by_name.erase(name);
  queue->deleted = true;
  stir(state, *queue);
  collect_if_unused(state, *queue);
}

Status check_can_empty(const LocalQueue& queue, bool purge) {
  const MessageList::Counts& counts = queue.messages.counts();
  if (counts.uncommitted > 0) {
    return Error{MQRC_Q_NOT_EMPTY,
                 fmt::format("queue {} has {} uncommitted or in-doubt messages. Commit, back "
                             "out or resolve them first",
                             queue.name, counts.uncommitted)};
  }
  if (const uint64_t held = counts.all + queue.set_aside.size(); held > 0 && !purge) {
    return Error{MQRC_Q_NOT_EMPTY,
                 fmt::format("queue {} holds {} messages. Get them, or ask for a purge", queue.name, held)};
  }
  return {};
}

std::vector<Slot> surrender_messages(State& state, LocalQueue& queue) {
  std::vector<Slot> slots = std::exchange(queue.set_aside, {});
  queue.messages.for_each([&](Slot slot) {
    if (!state.entry(slot).staged && !state.entry(slot).taken) slots.push_back(slot);
  });
  return slots;
}

void collect_if_unused(State& state, LocalQueue& queue) {
  if (queue.deleted && queue.handles == 0 && queue.messages.counts().all == 0) {
    state.queues.erase(QueueId{queue.id});
  }
}

Result<std::string> create_dynamic_queue(State& state, const Object& model, std::string_view pattern,
                                         const std::string& creator) {
  if (state.dynamic_queue_count >= kMaxDynamicQueues) {
    return Error{MQRC_RESOURCE_PROBLEM,
                 fmt::format("there are already {} dynamic queues. Delete those that are no longer used",
                             kMaxDynamicQueues)};
  }
  TENACE_ASSIGN(std::string name, dynamic_name(state, pattern));
  Object queue = model.copy_as(MQQT_LOCAL, name);
  const bool temporary = model.number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC;
  if (!temporary) TENACE_TRY(state.store.check_room());
  queue.set(MQIA_DEFINITION_TYPE, temporary ? MQQDT_TEMPORARY_DYNAMIC : MQQDT_PERMANENT_DYNAMIC);
  queue.set(kCreator, creator);
  queue.set(MQCA_CREATION_DATE, "");
  queue.set(MQCA_CREATION_TIME, "");
  stamp_object(queue, state.clock.wall_ms());
  save_object(state, std::move(queue));
  return name;
}

}  // namespace tenace::core
