#pragma once

#include <functional>
#include <string_view>

#include "base/result.h"
#include "message/message.h"

namespace tenace {

using MessageSelector = std::function<bool(const Message&)>;

// A selection string: the subset of SQL-92 that JMS defines, with MQ's Root.MQMD fields and 0x"..." byte
// strings. A blank one gives an empty function. Fails with 2459.
Result<MessageSelector> compile_selector(std::string_view text);

}  // namespace tenace
