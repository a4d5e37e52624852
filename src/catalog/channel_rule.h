#pragma once

#include <string>
#include <utility>
#include <vector>

#include "catalog/object.h"

namespace tenace {

// A CHLAUTH record. Its values have the selectors of PCF's Set Channel Authentication Record. Its name is
// made of the values that say whom it matches, so that two rules with the same match are one object.
Object make_channel_rule(const std::vector<std::pair<Selector, Value>>& values);

// The three that a new queue manager has.
std::vector<Object> default_channel_rules();

}  // namespace tenace
