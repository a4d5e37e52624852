#pragma once

#include "base/json.h"

namespace tenace {

// The part of `tenace status` that shows admin::summarise_doubts(). Prints nothing if there are none.
void print_doubts(const Json& summary);

}  // namespace tenace
