#include "base/quiet_thread.h"

#include <pthread.h>

#include <csignal>
#include <memory>

namespace tenace {

std::thread start_quiet_thread(std::function<void()> work) {
  sigset_t all, before;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before, restore);
  return std::thread(std::move(work));
}

}  // namespace tenace
