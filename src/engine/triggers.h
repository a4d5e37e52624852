#pragma once

#include <vector>

#include "engine/state.h"

// Triggering. A transmission queue tells the channel manager; any other queue sends an MQTM to its INITQ.
namespace tenace::core {

// A message of this priority was just staged. A trigger that it causes is noted in `work`.
void trigger_on_put(State& state, LocalQueue& queue, int priority, UnitOfWork& work);
void send_triggers(State& state, const std::vector<QueueId>& queues);

// Triggers if the queue holds enough messages and has no reader: its last reader left, for one.
void trigger_for_backlog(State& state, LocalQueue& queue);
// The queue got its first reader, and may be the INITQ of others.
void trigger_for_monitor(State& state, const LocalQueue& initiation_queue);
void trigger_after_change(State& state, LocalQueue& queue, const Object& before);

// A message became available.
void trigger_channel(State& state, LocalQueue& queue);

}  // namespace tenace::core
