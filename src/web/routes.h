#pragma once

#include <memory>

#include "web/call.h"

namespace tenace::web {

// Finds a request's route, checks its login and CSRF header, reads its body and runs its handler.
void dispatch(Portal& portal, const std::shared_ptr<Exchange>& exchange);

}  // namespace tenace::web
