#pragma once

#include <optional>
#include <string_view>

#include "message/property.h"

// The fields of an MQMD as the properties Root.MQMD.Priority, Root.MQMD.ReplyToQ and so on.
namespace tenace {

inline constexpr std::string_view kDescriptorPrefix = "Root.MQMD.";

Properties descriptor_properties(const MQMD& md);
// Fails with 2442 for an unknown field, 2473 for the wrong type and 2469 for a value that is too long.
Status set_descriptor_property(MQMD& md, const Property& property);

// The descriptor that MQPMO.Action makes of the original message's.
MQMD descriptor_for_action(const MQMD& original, int32_t action);

}  // namespace tenace
