#include <gtest/gtest.h>

#include "engine/common/limits.h"
#include "rig.h"

namespace tenace {
namespace {

TEST(EngineBackout, ItsCountIsDurableOnceItIsAnswered) {
  Rig rig;
  rig.define_queue("Q");
  const ConnectionId connection = rig.connect();
  const HandleId handle = rig.open(connection, "Q");
  rig.put(connection, handle, persistent_put("poison"));
  rig.get(connection, handle, get_with(MQGMO_SYNCPOINT));
  rig.clock.advance_ms(core::kHardenDelayMs);
  rig.engine().poll();

  bool answered = false;
  rig.engine().backout(connection, [&](const Outcome&) { answered = true; });
  do {
    rig.engine().poll();
  } while (!answered && rig.executor->step());
  ASSERT_TRUE(answered);
  rig.power_cut();
  const ConnectionId later = rig.connect();
  EXPECT_EQ(rig.get(later, rig.open(later, "Q")).message->md().BackoutCount, 1);
}

}  // namespace
}  // namespace tenace
