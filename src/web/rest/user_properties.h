#pragma once

#include <string>
#include <string_view>

#include "message/property.h"

// The header ibm-mq-usr: name;value;type, with commas between properties. A value may be in double quotes,
// where a backslash escapes the next character. Without a type it is a string.
namespace tenace::web {

// Appends to `properties`.
Status parse_user_properties(std::string_view header, Properties& properties);

// Those of the usr folder that the header has a type for, by name. Empty if there are none.
std::string format_user_properties(const Properties& properties);

}  // namespace tenace::web
