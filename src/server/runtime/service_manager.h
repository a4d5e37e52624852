#pragma once

#include <string_view>

#include "base/logger.h"

namespace tenace {

// Tells systemd, if it started the process, "READY=1" or "STOPPING=1": the protocol of sd_notify(3).
void notify_service_manager(std::string_view state, Logger& logger);

}  // namespace tenace
