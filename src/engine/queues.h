#pragma once

#include <string>
#include <vector>

#include "engine/state.h"

// Definitions, and the local queues that they stand for.
namespace tenace::core {

// Makes the definition current in memory. A new local queue gets `queue_id`, or with 0 the next free one.
void install_object(State& state, Object object, QueueId queue_id = 0);

// Installs the definition and, unless it is that of a temporary queue, logs it.
void save_object(State& state, Object object);

// Removes the definition and a local queue's messages. It does not ask whether the object is in use.
void delete_object(State& state, ObjectType type, const std::string& name);

// Logs `changes` together with the removal of `slots`, and holds all callbacks until that is durable.
void log_change(State& state, std::vector<StateChange> changes, const std::vector<Slot>& slots = {});

StateChange stored_form(const State& state, const Object& object);
struct StoredObject {
  Object object;
  QueueId queue_id;
};
Result<StoredObject> decode_stored_object(std::string_view value);

// Fails with 2055 if the queue has uncommitted work, or if it has messages and `purge` is false.
Status check_can_empty(const LocalQueue& queue, bool purge);
// The queue's committed messages, the damaged ones included. The caller discards them.
std::vector<Slot> surrender_messages(State& state, LocalQueue& queue);

// Frees a deleted queue that nothing refers to any more.
void collect_if_unused(State& state, LocalQueue& queue);

// Creates a queue from a model. A final '*' in `pattern` is replaced so as to make a unique name.
Result<std::string> create_dynamic_queue(State& state, const Object& model, std::string_view pattern,
                                         const std::string& creator);

}  // namespace tenace::core
