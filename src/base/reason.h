#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace tenace {

// "MQRC_Q_FULL" or "MQRCCF_OBJECT_OPEN"; empty for a number that is neither.
std::string_view reason_name(Reason reason);

// "2053 (MQRC_Q_FULL)".
std::string describe_reason(Reason reason);

}  // namespace tenace
