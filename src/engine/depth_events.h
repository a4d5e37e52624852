#pragma once

#include "engine/state.h"

// Queue depth events, on SYSTEM.ADMIN.PERFM.EVENT. They need PERFMEV(ENABLED). Each turns itself off and its
// opposite on, so a queue that hovers at a limit sends one event and not a stream.
namespace tenace::core {

// `reason` is MQRC_Q_DEPTH_HIGH after a put, MQRC_Q_DEPTH_LOW after a get, or MQRC_Q_FULL after a refusal.
void check_depth_event(State& state, LocalQueue& queue, Reason reason);

}  // namespace tenace::core
