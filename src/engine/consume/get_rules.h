#pragma once

#include "engine/consume/consumer.h"

namespace tenace::core {

// Checks an MQGET's options against each other and against how the handle was opened.
Status check_get_options(int32_t open_options, const GetRequest& request);

// Checks a get against the group that the handle is getting or browsing.
Status check_logical_get(const GroupProgress& progress, int32_t options);

}  // namespace tenace::core
