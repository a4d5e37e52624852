#pragma once

#include "auth/authority.h"
#include "engine/state.h"

// Opening and closing objects.
namespace tenace::core {

// Logs a refusal. Doors that are part of the queue manager pass through it too.
Status require_rights(State& state, const Principal& principal, const Access& access);

// The rights that an open with these options needs, on a route that resolved.
Status authorize_open(State& state, const Principal& principal, int32_t options, const Route& route);

// The connection's principal, or the alternate user if it may act as one.
Result<Principal> acting_principal(State& state, const Connection& connection, bool is_alternate,
                                   const std::string& alternate_user);

// Fails with 2017.
Status check_handle_room(const State& state, const Connection& connection);
// Gives a finished handle its id, and counts it on its queue.
Handle& adopt_handle(State& state, Connection& connection, Handle handle);

Result<Handle*> open_handle(State& state, Connection& connection, const OpenRequest& request);

// Never fails. It deletes the temporary queue that the handle created.
void close_handle(State& state, Connection& connection, Handle& handle);

// Brings handle.route up to date with the catalog. Fails for good with 2052 once the queue is deleted, and
// with 2041 once the names lead elsewhere.
Status refresh_route(State& state, Handle& handle);

// The queue and queue manager for ResolvedQName and ResolvedQMgrName.
std::pair<std::string, std::string> resolved_names(const State& state, const Handle& handle);

// Fails with 2051 or 2016 if any definition on the route has the attribute set.
Status check_not_inhibited(const Route& route, Selector inhibit);

Status check_not_quiescing(const State& state, bool fail_if_quiescing);

}  // namespace tenace::core
