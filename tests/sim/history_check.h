#pragma once

#include "engine/engine.h"

namespace tenace::sim {

// Fails unless the history's entries follow one from another, and end in what the catalog holds.
Status check_history(const Engine& engine);

}  // namespace tenace::sim
