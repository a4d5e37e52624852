#pragma once

#include <cstdint>

// For commands that run until they are told to stop, and then have something to finish.
namespace tenace {

// From now on SIGTERM, SIGINT and SIGHUP ask for a stop. The second of a kind ends the process.
void catch_stop_signals();
void request_stop();
// Waits that long. False, and at once, if a stop was asked for. For any thread.
bool pause_unless_stopped(int64_t milliseconds);

}  // namespace tenace
