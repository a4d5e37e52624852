#include <gtest/gtest.h>

#include "base/text.h"
#include "rig.h"

namespace tenace {
namespace {

TEST(EngineExpiry, AWaitingGetRestsBesideAMessageWhoseReportDoesNotFitOnTheDisk) {
  Rig rig;
  for (const char* name : {"Q", "REPLY"}) rig.define_queue(name);
  const ConnectionId connection = rig.connect();
  const HandleId handle = rig.open(connection, "Q");
  const std::string offer(200'000, 'o');
  PutRequest request = persistent_put(offer);
  request.md.Expiry = 1;
  request.md.Report = MQRO_EXPIRATION_WITH_FULL_DATA;
  set_field(request.md.ReplyToQ, "REPLY");
  rig.put(connection, handle, request);
  rig.fill_disk();
  rig.clock.advance_ms(200);

  rig.engine().get(connection, handle, {.options = MQGMO_WAIT, .wait_ms = MQWI_UNLIMITED},
                   [](const GetReply& reply) { EXPECT_FALSE(reply.message); });
  int turns = 0;
  do {
    rig.engine().poll();
    ASSERT_LT(++turns, 1000);
  } while (rig.executor->step() || rig.engine().next_deadline_ms() <= rig.clock.steady_ms());
  EXPECT_EQ(rig.drain("REPLY"), Texts{});

  rig.disk.set_capacity(UINT64_MAX);
  rig.clock.advance_ms(10'000);
  rig.settle();
  EXPECT_EQ(rig.drain("REPLY"), Texts{offer});
}

}  // namespace
}  // namespace tenace
