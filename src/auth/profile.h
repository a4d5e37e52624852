#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

// Names with wildcards, as authority records and channel rules use them.
namespace tenace {

bool is_generic_profile(std::string_view profile);

// In an object profile '?' is one character, '*' is any characters of one qualifier, and '**' is any number
// of whole qualifiers. Fails with 3170.
Status check_object_profile(std::string_view profile);
bool object_profile_matches(std::string_view profile, std::string_view name);

// Here '*' is any characters.
bool channel_profile_matches(std::string_view profile, std::string_view name);

// Of two profiles that match, the one with the greater value applies. They are compared from the left: a
// plain character beats '?', which beats '*', which beats '**'.
std::string profile_specificity(std::string_view profile);

}  // namespace tenace
