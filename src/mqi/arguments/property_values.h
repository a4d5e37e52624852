#pragma once

#include "message/charset.h"
#include "message/property.h"

// A property's value as MQSETMP takes it and MQINQMP returns it.
namespace tenace {

// MQCCSI_APPL and MQCCSI_Q_MGR are UTF-8.
int32_t application_ccsid(int32_t ccsid);

// The caller's bytes in the form that Property::value has.
Result<std::string> load_property_value(int32_t type, MQLONG length, const void* value, Charset charset);

// MQIMPO_CONVERT_TYPE. Fails with 2470 for a pair of types that does not convert, and 2472 for text that is
// no such number.
Result<std::string> convert_property_type(const Property& property, int32_t type);

// MQIMPO_CONVERT_VALUE, from UTF-8 and the machine's byte order.
Result<std::string> convert_property_value(std::string value, int32_t type, Charset wanted);

}  // namespace tenace
