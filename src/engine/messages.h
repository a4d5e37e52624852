#pragma once

#include <functional>
#include <vector>

#include "engine/state.h"

// A queued message's way into, through and out of the store.
namespace tenace::core {

// "AMQ ", the start of the queue manager's name, and a number that no earlier id had.
Id new_id(State& state);

// Appends the message to the queue as an uncommitted put of `work`. It checks no limit but the disk's.
Result<Slot> stage_message(State& state, LocalQueue& queue, const Message& message, UnitOfWork& work);

// Has poll() show the queue to its waiting gets.
void stir(State& state, LocalQueue& queue);

// Takes the message off its queue. The store still has it.
void unlink_message(State& state, Slot slot);
// Gives the slot back, once no read is using it.
void release_slot(State& state, Slot slot);

// Takes committed messages off their queues now, and out of the store in one transaction with `changes`.
void discard_messages(State& state, const std::vector<Slot>& slots, std::vector<StateChange> changes = {},
                      std::function<void()> durable = {});

// The message in a slot's payload, with its Expiry and BackoutCount up to date.
Result<Message> open_payload(State& state, Slot slot, const SharedBytes& payload);
// `done` runs inside the call if the message is in memory.
// The slot is not reused before `done` has returned, but the message can leave its queue.
void read_message(State& state, Slot slot, std::function<void(Result<Message>)> done);

// Whether a message that is being read is still on a queue.
bool is_queued(State& state, Slot slot);

// Hides a message that cannot be read, and says so in the log.
void set_aside(State& state, Slot slot, const Error& damage);

}  // namespace tenace::core
