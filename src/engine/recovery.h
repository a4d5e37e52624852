#pragma once

#include "engine/parts.h"

// Building the engine's state from the store, and handing it back at a clean stop.
namespace tenace::core {

// As Engine::recover().
Result<std::vector<RecoveredQueue>> recover(Parts& parts, const std::vector<Object>& initial);

// The non-persistent messages of queues with NPMCLASS(HIGH).
std::vector<KeptMessage> messages_to_keep(Parts& parts);

}  // namespace tenace::core
