#pragma once

#include "engine/state.h"

namespace tenace::core {

// Checks an MQGET's options against each other and against how the handle was opened.
Status check_get_options(const Handle& handle, const GetRequest& request);

}  // namespace tenace::core
