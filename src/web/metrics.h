#pragma once

#include "web/call.h"

namespace tenace::web {

// In Prometheus's text format. Queues and channels that the principal may not see are left out.
void respond_with_metrics(const Portal& portal, const Principal& principal,
                          const std::shared_ptr<Exchange>& exchange);
// A replica has no queues to tell of.
HttpResponse replica_metrics_response(const std::string& queue_manager, const GroupControl& group);

}  // namespace tenace::web
