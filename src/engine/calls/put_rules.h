#pragma once

#include "engine/calls/connection.h"
#include "engine/produce/draft.h"
#include "engine/produce/origin.h"

// What an MQPUT may ask for, and how the queue manager completes its descriptor.
namespace tenace::core {

Status check_put_options(int32_t open_options, int32_t options);

// The outcome can be a warning: 2049 or 2104.
Outcome check_descriptor(const MQMD& md);

// What only a put to a topic can get wrong.
Status check_publication(const PutRequest& request);

// Checks the headers at the front of the draft's data, and resolves their MQCCSI_INHERIT.
Status check_body(const Catalog& catalog, const Route& route, bool passed_on, Draft& draft);

// Sets the eight context fields as the options ask. Fails with 2097 or 2098.
Status set_context(const Origin& origin, Connection& connection, const Handle& handle,
                   const PutRequest& request, MQMD& md);

// Replaces each "as default" value with what is stored, but for the persistence.
void resolve_defaults(const Catalog& catalog, const Route& route, bool passed_on, MQMD& md);

}  // namespace tenace::core
