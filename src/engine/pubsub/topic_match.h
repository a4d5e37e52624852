#pragma once

#include <string_view>

namespace tenace::core {

// `schema` is MQWS_TOPIC ('#' for any number of levels and '+' for one, each as a whole level) or MQWS_CHAR
// ('*' for any characters and '?' for one, with '%' as the escape).
bool has_wildcard(std::string_view pattern, int schema);
bool topic_matches(std::string_view pattern, int schema, std::string_view topic);

// The part of the pattern in front of its first wildcard, down to a whole level.
std::string_view fixed_part(std::string_view pattern, int schema);

}  // namespace tenace::core
