#pragma once

#include <functional>
#include <thread>

namespace tenace {

// A thread that takes none of the process's signals, from its first instant: they are for the threads of the
// program that Tenace runs in. It throws as std::thread does.
std::thread start_quiet_thread(std::function<void()> work);

}  // namespace tenace
