#pragma once

#include <optional>

#include "catalog/resolve.h"

// What definitions add to a put: a copy on a stream queue, and a cap on its life. The engine, explain and
// audit all ask here.

namespace tenace {

// The way of the copy of each message that arrives on a local queue; none without STREAMQ. The copy has the
// original's persistence. Route::status holds an error if the name leads nowhere, or where no copy may go.
std::optional<Route> resolve_stream(const Catalog& catalog, const Object& queue,
                                    const std::string& group = "");

// Whether a queue may be defined so. `old` is null for a new one. Fails with 3384 to 3387. A stream queue
// that does not exist yet is allowed, since scripts define queues in any order.
Status check_streaming(const Catalog& catalog, const Object& queue, const Object* old);

// The lowest CAPEXPRY on a route that resolved, in tenths of a second, or MQEI_UNLIMITED. Of topics, the
// nearest that sets it counts.
int32_t expiry_cap(const Route& route);

// Fails if CUSTOM names CAPEXPRY with a value that is none, or beside the attribute itself.
Status check_expiry_cap(const Object& object);

}  // namespace tenace
