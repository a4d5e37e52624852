#pragma once

#include "message/descriptor.h"
#include "message/property.h"
#include "message/selector/expression.h"

namespace tenace::selection {

// What a name in a selector stands for: a property, a JMS header, or Root.MQMD.Field. NULL if the message has
// no such thing.
Datum field_value(std::string_view canonical_name, const MQMD& md, const Properties& properties);

}  // namespace tenace::selection
