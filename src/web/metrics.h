#pragma once

#include "web/call.h"

namespace tenace::web {

// In Prometheus's text format. Queues and channels that the principal may not see are left out.
HttpResponse metrics_response(const Portal& portal, const Principal& principal);

}  // namespace tenace::web
