#pragma once

#include "engine/state.h"

// What an MQPUT may ask for, and how the queue manager completes its descriptor.
namespace tenace::core {

Status check_put_options(const Handle& handle, int32_t options);

// The outcome can be a warning: 2049 or 2104.
Outcome check_descriptor(const MQMD& md);

// Sets the eight context fields as the options ask. Fails with 2097 or 2098.
Status set_context(State& state, Connection& connection, const Handle& handle, const PutRequest& request,
                   MQMD& md);

// The context of a message that the queue manager makes.
void set_queue_manager_origin(const State& state, MQMD& md);

// For a trigger or event message on its way to `queue`.
MQMD queue_manager_descriptor(State& state, std::string_view format, const Object& queue);

// Fills in a blank ReplyToQMgr.
void resolve_reply_queue(const State& state, MQMD& md);

}  // namespace tenace::core
