#pragma once

#include <vector>

#include "engine/state.h"

namespace tenace::core {

struct Found {
  std::vector<Slot> slots;    // One message, or the segments of one for MQGMO_COMPLETE_MSG. Empty if none.
  Slot unjudged = kNoSlot;    // Instead: the handle's selector must see this one before the search can go on.
  std::vector<Slot> expired;  // Met on the way. The caller discards them.
};

// The first message that the get may have. It changes nothing that a program can see.
Found search(State& state, const Connection& connection, Handle& handle, const Getter& getter);

}  // namespace tenace::core
