#include "engine/gets.h"

#include <algorithm>

#include "engine/expiry.h"
#include "engine/groups.h"
#include "engine/handles.h"
#include "engine/handover.h"
#include "engine/messages.h"
#include "engine/replies.h"
#include "engine/search.h"
#include "engine/work.h"

namespace tenace::core {
namespace {

// A get that is not answered has both: closing either answers it.
Connection& connection_of(State& state, const Getter& getter) {
  return state.connections.at(getter.connection);
}
Handle& handle_of(State& state, const Getter& getter) {
  return connection_of(state, getter).handles.at(getter.handle);
}

void stop_waiting(State& state, Getter& getter) {
  if (LocalQueue* queue = std::exchange(getter.waiting_on, nullptr)) {
    state.deadlines.erase(getter.in_deadlines);
    queue->waiters.erase(getter.in_queue);
  }
}

void start_waiting(State& state, LocalQueue& queue, const std::shared_ptr<Getter>& getter) {
  if (getter->waiting_on != nullptr) return;
  getter->waiting_on = &queue;
  // Browsers go first, so that they see a message before another get removes it.
  getter->in_queue =
      queue.waiters.insert(getter->has(kBrowseOptions) ? queue.waiters.begin() : queue.waiters.end(), getter);
  getter->in_deadlines = state.deadlines.emplace(getter->deadline_ms, getter.get());
}

void fail_get(State& state, Getter& getter, const Error& error) {
  retire(state, handle_of(state, getter), getter);
  answer(state, getter.connection, std::move(getter.done), GetReply{error});
}

Status check_can_get(State& state, Handle& handle, const Getter& getter) {
  TENACE_TRY(check_not_quiescing(state, getter.has(MQGMO_FAIL_IF_QUIESCING)));
  TENACE_TRY(refresh_route(state, handle));
  TENACE_TRY(check_not_inhibited(handle.route, MQIA_INHIBIT_GET));
  if (getter.has(MQGMO_SYNCPOINT)) TENACE_TRY(check_work_room(state, connection_of(state, getter)));
  return check_logical_get(getter.has(kBrowseOptions) ? handle.browsing : handle.getting, getter.request,
                           getter.has(MQGMO_SYNCPOINT));
}

// The reads of one step of a get: of the message to hand over, or of one for the selector to judge.
struct Reading {
  std::shared_ptr<Getter> getter;
  std::vector<Slot> slots;
  bool judging = false;
  bool takes = false;  // Whether it hid the slots.
  std::vector<std::optional<Result<Message>>> results;
  std::vector<MessageNumber> numbers;
  size_t outstanding = 0;
  bool returned = false;  // Whether start_reading() has, so that the last read must carry the get on.
};

// A browse does not hide its message, so the message can go, and its slot be reused, during the read.
bool is_unchanged(State& state, const Reading& reading, size_t i) {
  const Slot slot = reading.slots[i];
  return is_queued(state, slot) && state.store.number(slot) == reading.numbers[i];
}

void finish_reading(State& state, Reading& reading) {
  std::vector<Message> parts;
  for (size_t i = 0; i < reading.slots.size(); ++i) {
    if (!is_unchanged(state, reading, i)) continue;
    Result<Message>& result = *reading.results[i];
    const Entry& entry = state.entry(reading.slots[i]);
    if (result.ok()) {
      parts.push_back(std::move(*result));
    } else if (entry.staged) {
      if (!reading.getter->answered) fail_get(state, *reading.getter, result.error());
    } else if (reading.takes || !entry.taken) {
      set_aside(state, reading.slots[i], result.error());
    }
  }
  Getter& getter = *reading.getter;
  if (getter.answered || parts.size() < reading.slots.size()) {
    for (size_t i = 0; reading.takes && i < reading.slots.size(); ++i) {
      if (is_unchanged(state, reading, i)) restore_message(state, reading.slots[i]);
    }
    return;
  }
  Handle& handle = handle_of(state, getter);
  const Slot first = reading.slots.front();
  if (reading.judging) {
    handle.judged.insert(first);
    if (handle.selector(parts.front())) handle.selected.insert(first);
  } else if (reading.takes || state.entry(first).available() || handle.locked == first) {
    hand_over(state, connection_of(state, getter), handle, getter, reading.slots, parts);
  }
}

Status make_room_to_read(const State& state, const Getter& getter, const Found& found) {
  if (!getter.request.make_room) return {};
  if (found.unjudged != kNoSlot) return getter.request.make_room(state.store.stored_bytes(found.unjudged));
  size_t bytes = 0;
  for (const Slot slot : found.slots) bytes += state.store.stored_bytes(slot);
  return getter.request.make_room(bytes);
}

// The usual get needs none of a Reading's bookkeeping. False if this one does.
bool hand_over_from_memory(State& state, Handle& handle, Getter& getter, const Found& found) {
  if (found.unjudged != kNoSlot || found.slots.size() != 1 || getter.has(kBrowseOptions)) return false;
  const Slot slot = found.slots.front();
  const SharedBytes* payload = state.store.find_in_memory(slot);
  if (payload == nullptr) return false;
  const Result<Message> message = open_payload(state, slot, *payload);
  if (!message.ok()) return false;
  handle.queue->messages.set_taken(slot, true);
  hand_over(state, connection_of(state, getter), handle, getter, found.slots, {&*message, 1});
  return true;
}

// Returns whether the reads are over already.
bool start_reading(State& state, const std::shared_ptr<Getter>& getter, LocalQueue& queue, Found found) {
  const auto reading = std::make_shared<Reading>();
  reading->getter = getter;
  reading->judging = found.unjudged != kNoSlot;
  reading->takes = !reading->judging && !getter->has(kBrowseOptions);
  reading->slots = reading->judging ? std::vector{found.unjudged} : std::move(found.slots);
  reading->outstanding = reading->slots.size();
  reading->results.resize(reading->outstanding);
  for (const Slot slot : reading->slots) {
    reading->numbers.push_back(state.store.number(slot));
    if (reading->takes) queue.messages.set_taken(slot, true);
  }
  for (size_t i = 0; i < reading->slots.size(); ++i) {
    read_message(state, reading->slots[i], [&state, reading, i](Result<Message> result) {
      reading->results[i] = std::move(result);
      if (--reading->outstanding > 0) return;
      finish_reading(state, *reading);
      if (reading->returned) pursue(state, reading->getter);
    });
  }
  reading->returned = true;
  return reading->outstanding == 0;
}

void pursue_each(State& state, const Getters& getters) {
  for (const std::shared_ptr<Getter>& getter : Getters(getters)) {
    if (getter->waiting_on != nullptr) pursue(state, getter);
  }
}

}  // namespace

void pursue(State& state, const std::shared_ptr<Getter>& getter) {
  while (!getter->answered) {
    Handle& handle = handle_of(state, *getter);
    if (const Status status = check_can_get(state, handle, *getter); !status.ok()) {
      return fail_get(state, *getter, status.error());
    }
    Found found = search(state, connection_of(state, *getter), handle, *getter);
    expire_messages(state, found.expired);
    if (!found.slots.empty() && getter->request.only_wait) {
      retire(state, handle, *getter);
      answer(state, getter->connection, std::move(getter->done), GetReply{});
    } else if (!found.slots.empty() || found.unjudged != kNoSlot) {
      if (const Status room = make_room_to_read(state, *getter, found); !room.ok()) {
        return fail_get(state, *getter, room.error());
      }
      stop_waiting(state, *getter);
      if (hand_over_from_memory(state, handle, *getter, found)) return;
      if (!start_reading(state, getter, *handle.queue, std::move(found))) return;
    } else if (getter->has(MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR)) {
      fail_get(state, *getter, {MQRC_NO_MSG_UNDER_CURSOR, "no message is under the browse cursor"});
    } else if (getter->deadline_ms <= state.clock.steady_ms()) {
      if (getter->has(kBrowseOptions)) unlock_message(state, handle);
      fail_get(state, *getter, {MQRC_NO_MSG_AVAILABLE, "no message"});
    } else {
      return start_waiting(state, *handle.queue, getter);
    }
  }
}

void take_plain_messages(State& state, Handle& handle, const Getter& getter,
                         const std::function<bool(const GetReply&)>& more) {
  constexpr int32_t kPlainOptions = MQGMO_WAIT | MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT |
                                    MQGMO_FAIL_IF_QUIESCING | MQGMO_NO_PROPERTIES |
                                    MQGMO_PROPERTIES_COMPATIBILITY | MQGMO_PROPERTIES_FORCE_MQRFH2 |
                                    MQGMO_PROPERTIES_IN_HANDLE;
  if (getter.has(~kPlainOptions) || handle.getting.last || !check_can_get(state, handle, getter).ok()) return;
  const Connection& connection = connection_of(state, getter);
  GetReply reply{.resolved_queue = handle.queue->name};
  while (state.completions.all_changes_durable()) {
    const Found found = search(state, connection, handle, getter);
    if (found.slots.empty() || !found.expired.empty()) return;
    if (!hand_over_if_plain(state, handle, getter, found.slots.front(), reply) || !more(reply)) return;
  }
}

void retire(State& state, Handle& handle, Getter& getter) {
  getter.answered = true;
  stop_waiting(state, getter);
  handle.getters.remove_if([&](const std::shared_ptr<Getter>& other) { return other.get() == &getter; });
}

void end_gets(State& state, Handle& handle, const Error& error) {
  for (const std::shared_ptr<Getter>& getter : Getters(handle.getters)) fail_get(state, *getter, error);
}

void serve_stirred_queues(State& state) {
  for (const QueueId id : std::exchange(state.stirred, {})) {
    const auto found = state.queues.find(id);
    if (found == state.queues.end()) continue;
    LocalQueue& queue = found->second;
    queue.stirred = false;
    auto next = queue.waiters.begin();
    for (size_t left = queue.waiters.size(); left > 0 && next != queue.waiters.end(); --left) {
      if (queue.messages.counts().available == 0 && !queue.deleted) break;
      pursue(state, std::shared_ptr(*next++));
    }
  }
}

void time_out_waiters(State& state) {
  const int64_t now_ms = state.clock.steady_ms();
  while (!state.deadlines.empty() && state.deadlines.begin()->first <= now_ms) {
    pursue(state, std::shared_ptr(*state.deadlines.begin()->second->in_queue));
  }
}

void recheck_waiters(State& state) {
  if (state.deadlines.empty()) return;
  // Later, because the caller may be in the middle of changing a definition.
  state.completions.add(0, [&state] {
    Getters waiters;
    for (const auto& [deadline, getter] : state.deadlines) waiters.push_back(*getter->in_queue);
    pursue_each(state, waiters);
  });
}

bool unlock_message(State& state, Handle& handle) {
  const Slot slot = std::exchange(handle.locked, kNoSlot);
  if (slot == kNoSlot) return false;
  handle.queue->messages.set_locked(slot, false);
  stir(state, *handle.queue);
  return true;
}

}  // namespace tenace::core
