#pragma once

#include <vector>

#include "engine/state.h"

// Message groups and segments.
namespace tenace::core {

// Sets the group fields of `md` for a put, and checks them against the group that the handle is putting.
// The outcome can be a warning.
Outcome place_put(State& state, const Handle& handle, int32_t options, size_t length, Persistence persistence,
                  MQMD& md);

// Checks a get against the group that the handle is getting or browsing.
Status check_logical_get(const GroupProgress& progress, const GetRequest& request, bool syncpoint);

// Records a put or get. One under syncpoint is undone by a backout.
void advance(Handle& handle, GroupProgress& progress, const GroupPlace& place, GroupProgress call);

// What must follow `place` in its group. Requires !place.ends_group().
GroupPlace place_after(const GroupPlace& place);

// The available messages from `first` to the end of its logical message or group; empty if one is missing.
std::vector<Slot> collect_run(State& state, const LocalQueue& queue, Slot first, bool whole_group);

// 2241 or 2242 if the handle leaves a group or message unfinished that it was putting in logical order.
Outcome warning_on_close(const Handle& handle);

}  // namespace tenace::core
