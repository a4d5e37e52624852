#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// Distinguished names, and the SSLPEER patterns that select them: "CN=QM*, OU=Payments, O=Bank\, Ltd".
namespace tenace {

struct NamePart {
  std::string type;  // "CN", "OU" and so on.
  std::string value;
};

// With commas between the parts, and a backslash before each character that a pattern gives a meaning.
std::string format_peer_name(const std::vector<NamePart>& parts);

// Fails with 2399 and says what is wrong.
Status check_peer_pattern(std::string_view pattern);

// Whether `name`, from format_peer_name(), has every part of `pattern`. Case does not count. A value may
// start or end with *. Repeated types, such as OU, are compared in order. A pattern that is not valid matches
// nothing.
bool peer_name_matches(std::string_view pattern, std::string_view name);

// Of two patterns that match, the one with the greater value is the more specific. The types are compared in
// MQ's order, CN before O; a whole value beats one with a *, which beats none.
std::vector<size_t> peer_pattern_specificity(std::string_view pattern);

}  // namespace tenace
