#pragma once

#include <vector>

#include "engine/state.h"

namespace tenace::core {

// Removes expired messages, each in one unit of work with its report if it asked for one.
void expire_messages(State& state, const std::vector<Slot>& slots);

// Finds and removes a queue's expired messages. It costs nothing if none can have expired.
void sweep_expired(State& state, LocalQueue& queue);

// The timed work on every queue: expired messages and lapsed browse marks.
void sweep_queues(State& state);

}  // namespace tenace::core
