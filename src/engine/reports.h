#pragma once

#include "engine/state.h"

namespace tenace::core {

// If `original` asked for the report that MQFB_COA, MQFB_COD or MQFB_EXPIRATION stands for, adds it to
// `work`. A report that reaches neither its reply queue nor the dead-letter queue is logged and dropped.
void add_report(State& state, const Message& original, int32_t feedback, UnitOfWork& work);

}  // namespace tenace::core
