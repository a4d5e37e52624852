#pragma once

#include <cstdint>
#include <string_view>

// The names of the MQI's numbers. Each is empty for a number that has none.
namespace tenace {

std::string_view command_constant(int32_t command);    // "MQCMD_INQUIRE_Q".
std::string_view selector_constant(int32_t selector);  // "MQCA_Q_NAME".
// Of a PCF integer parameter's value, for the parameters of events that hold a choice.
std::string_view value_constant(int32_t selector, int32_t value);

}  // namespace tenace
