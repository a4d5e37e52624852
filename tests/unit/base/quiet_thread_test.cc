#include "base/quiet_thread.h"

#include <pthread.h>

#include <csignal>

#include <gtest/gtest.h>

namespace tenace {
namespace {

bool is_blocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, signal) == 1;
}

TEST(QuietThread, BlocksAllButFaultsAndLeavesItsStarterAlone) {
  ASSERT_FALSE(is_blocked(SIGUSR1));
  start_quiet_thread([] {
    for (const int signal : {SIGUSR1, SIGINT, SIGTERM, SIGALRM}) EXPECT_TRUE(is_blocked(signal));
    EXPECT_FALSE(is_blocked(SIGSEGV));
  }).join();
  EXPECT_FALSE(is_blocked(SIGUSR1));
}

}  // namespace
}  // namespace tenace
