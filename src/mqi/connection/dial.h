#pragma once

#include <cstdint>
#include <memory>

#include "mqi/connection/target.h"
#include "net/blocking_stream.h"

namespace tenace {

// The wait for a connection, and for each answer before the first call: MQTCPTIMEOUT seconds, or 20.
int64_t connect_timeout_ms();

// An application gets shared memory if there is any.
Result<std::unique_ptr<BlockingStream>> dial_local(const std::string& queue_manager, bool for_application);
Result<std::unique_ptr<BlockingStream>> dial_channel(const ConnectTarget& target, const Endpoint& endpoint,
                                                     int64_t timeout_ms);

}  // namespace tenace
