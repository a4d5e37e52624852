#pragma once

#include <functional>
#include <vector>

#include "engine/state.h"

// Ending a unit of work. A call outside syncpoint is a unit of work of its own.
//
// Other programs see the outcome only once it is durable, and then `done` runs. For work that is wholly
// non-persistent that is inside the call, and the log is not touched.
namespace tenace::core {

void commit_work(State& state, UnitOfWork work, std::function<void()> done,
                 std::vector<StateChange> changes = {});
// Commits work that is wholly non-persistent, as commit_work() would. Leaves any other alone, and is false.
bool commit_if_unlogged(State& state, const UnitOfWork& work);
void back_out_work(State& state, UnitOfWork work, std::function<void()> done,
                   std::vector<StateChange> changes = {});

// Takes the connection's unit of work from it, for one of the above.
UnitOfWork take_work(Connection& connection, bool backing_out);

// Fails with 2024 if the connection's unit of work cannot grow.
Status check_work_room(const State& state, const Connection& connection);

// Undoes the puts after the first `count`: a call that fails half way leaves nothing behind.
void unstage_puts(State& state, UnitOfWork& work, size_t count);

// Undoes the hiding of a message that a get did not keep.
void restore_message(State& state, Slot slot);

}  // namespace tenace::core
