#pragma once

#include <cstdint>

#include "catalog/resolve.h"
#include "engine/calls.h"
#include "engine/definitions/open_route.h"

// What an MQOPEN may ask for, and the rights that it takes.
namespace tenace::core {

// Fails with 2043, 2046 or 2045.
Status check_open_options(const OpenRequest& request);
Status check_options_for_route(const OpenRequest& request, const Route& route);

// The name space of an MQOT_* type that MQOPEN takes.
ObjectType object_type_of(int32_t open_type);

uint32_t rights_for_open(int32_t options);

// The open options that the context and user options of an MQPUT1 imply.
int32_t open_options_for_put1(int32_t put_options);

OpenRoute::Names names_of(const OpenRequest& request);

}  // namespace tenace::core
