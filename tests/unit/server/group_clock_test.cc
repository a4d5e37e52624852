#include "server/node/group_clock.h"

#include <gtest/gtest.h>

#include "support/fakes.h"

namespace tenace {
namespace {

TEST(GroupClock, StandsStillNoLongerThanAskedAndNeverJumps) {
  ManualClock real;
  GroupClock clock(real);
  real.advance_ms(100);
  EXPECT_EQ(clock.real_ms(150), 150);

  clock.stop_for(1000);
  real.advance_ms(999);
  EXPECT_TRUE(clock.stopped());
  EXPECT_EQ(clock.steady_ms(), 100);
  EXPECT_EQ(clock.real_ms(100), real.steady_ms());
  EXPECT_EQ(clock.real_ms(150), 1150);
  EXPECT_EQ(clock.real_ms(INT64_MAX), INT64_MAX);
  real.advance_ms(11);
  EXPECT_FALSE(clock.stopped());
  EXPECT_EQ(clock.steady_ms(), 110);

  clock.stop_for(1000);
  real.advance_ms(300);
  clock.stop_for(0);
  EXPECT_FALSE(clock.stopped());
  real.advance_ms(5);
  EXPECT_EQ(clock.steady_ms(), 115);
  EXPECT_EQ(clock.real_ms(120), real.steady_ms() + 5);
}

}  // namespace
}  // namespace tenace
