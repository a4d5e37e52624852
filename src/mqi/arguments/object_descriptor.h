#pragma once

#include "wire/calls.h"

namespace tenace {

// The caller's MQOD, as the current version, so that the reply has every output.
Result<ObjectDescriptor> load_object_descriptor(const void* caller);

// Writes the outputs into the caller's MQOD. False if ResObjectString was too short.
bool store_object_descriptor(void* caller, const ObjectDescriptor& reply);

}  // namespace tenace
