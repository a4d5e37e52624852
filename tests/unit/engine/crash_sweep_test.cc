#include <algorithm>

#include <gtest/gtest.h>

#include "base/text.h"
#include "power_cuts.h"

// Each test cuts the power at every I/O of one scenario in turn, and checks what the restart finds.
namespace tenace {
namespace {

SubscribeRequest subscription(const std::string& name, int32_t options) {
  return {{options | MQSO_MANAGED | (name.empty() ? 0 : MQSO_DURABLE), "", "price/#", name}};
}

bool publish(Rig& rig, const PutRequest& request) {
  const ConnectionId connection = rig.connect();
  const OpenReply topic = rig.open(connection, {MQOT_TOPIC, "", "", "", "", "price/tea", "", MQOO_OUTPUT});
  return !rig.put(connection, topic.handle, request).outcome.failed();
}

Texts publications_for(Rig& rig, const SubscribeRequest& request) {
  const ConnectionId connection = rig.connect();
  return rig.drain(connection, rig.subscribe(connection, request).destination);
}

TEST(EngineCrashSweep, APublicationReachesAllDurableSubscribersAndIsRetainedOrNothingIs) {
  sweep_power_cuts(
      [](Rig& rig) {
        publish(rig, persistent_put("old", MQPMO_RETAIN));
        for (const char* name : {"a", "b"}) {
          rig.subscribe(rig.connect(), subscription(name, MQSO_CREATE | MQSO_NEW_PUBLICATIONS_ONLY));
        }
      },
      [](Rig& rig) { return publish(rig, persistent_put("new", MQPMO_RETAIN)); },
      [](Rig& rig, bool acknowledged) {
        const Texts retained = publications_for(rig, subscription("", MQSO_CREATE));
        const bool happened = acknowledged || retained != Texts{"old"};
        EXPECT_EQ(retained, Texts{happened ? "new" : "old"});
        for (const char* name : {"a", "b"}) {
          EXPECT_EQ(publications_for(rig, subscription(name, MQSO_RESUME)),
                    happened ? Texts{"new"} : Texts{});
        }
      });
}

TEST(EngineCrashSweep, ADurableSubscriptionHasItsQueueAndLeavesNoneBehind) {
  sweep_power_cuts(
      [](Rig&) {},
      [](Rig& rig) { return !rig.subscribe(rig.connect(), subscription("a", MQSO_CREATE)).outcome.failed(); },
      [](Rig& rig, bool acknowledged) {
        rig.clock.advance_ms(1'000);
        rig.settle();
        const bool exists = rig.engine().subscription_status("a").has_value();
        EXPECT_TRUE(exists || !acknowledged);
        const auto is_managed = [](const QueueStatus& queue) {
          return queue.name.starts_with("SYSTEM.MANAGED.");
        };
        EXPECT_EQ(std::ranges::count_if(rig.engine().queue_statuses(), is_managed), exists ? 1 : 0);
      });
}

TEST(EngineCrashSweep, SegmentsAndTheirArrivalReportsAreWholeOrAbsent) {
  const std::string text(40, 'x');
  sweep_power_cuts(
      [](Rig& rig) {
        rig.define_queue("Q", {{MQIA_MAX_MSG_LENGTH, 16}});
        rig.define_queue("REPLY");
      },
      [&](Rig& rig) {
        PutRequest request = persistent_put(text);
        request.md.MsgFlags = MQMF_SEGMENTATION_ALLOWED | MQMF_LAST_MSG_IN_GROUP;
        request.md.Report = MQRO_COA;
        set_field(request.md.ReplyToQ, "REPLY");
        const ConnectionId connection = rig.connect();
        return !rig.put(connection, rig.open(connection, "Q"), request).outcome.failed();
      },
      [&](Rig& rig, bool acknowledged) {
        const bool happened = acknowledged || rig.engine().queue_status("Q")->persistent_depth > 0;
        const ConnectionId connection = rig.connect();
        EXPECT_EQ(
            rig.drain(connection, rig.open(connection, "Q"), MQGMO_COMPLETE_MSG | MQGMO_ALL_MSGS_AVAILABLE),
            happened ? Texts{text} : Texts{});
        EXPECT_EQ(rig.drain("REPLY").size(), happened ? 3 : 0);
      });
}

TEST(EngineCrashSweep, AMessageOrItsDeliveryReportSurvivesButNeverBoth) {
  sweep_power_cuts(
      [](Rig& rig) {
        rig.define_queue("Q");
        rig.define_queue("REPLY");
        PutRequest request = persistent_put("pay");
        request.md.Report = MQRO_COD_WITH_FULL_DATA;
        set_field(request.md.ReplyToQ, "REPLY");
        const ConnectionId connection = rig.connect();
        rig.put(connection, rig.open(connection, "Q"), request);
      },
      [](Rig& rig) { return !rig.drain("Q").empty(); },
      [](Rig& rig, bool acknowledged) {
        const Texts reports = rig.drain("REPLY");
        const bool happened = acknowledged || !reports.empty();
        EXPECT_EQ(reports, happened ? Texts{"pay"} : Texts{});
        EXPECT_EQ(rig.drain("Q"), happened ? Texts{} : Texts{"pay"});
      });
}

}  // namespace
}  // namespace tenace
