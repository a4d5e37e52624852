#include "base/text.h"
#include "power_cuts.h"

namespace tenace {
namespace {

constexpr char kWaitingQueue[] = "SYSTEM.DDELAY.LOCAL.QUEUE";

Reason put_later(Rig& rig, PutRequest request, int64_t delay_ms, const std::string& queue = "Q") {
  request.delay_ms = delay_ms;
  const ConnectionId connection = rig.connect();
  const Reason reason = rig.put(connection, rig.open(connection, queue, MQOO_OUTPUT), request).outcome.reason;
  rig.engine().abandon(connection);
  return reason;
}

void let_time_pass(Rig& rig, int64_t ms) {
  rig.clock.advance_ms(ms);
  rig.settle();
}

uint64_t waiting_count(Rig& rig) { return rig.engine().queue_status(kWaitingQueue)->persistent_depth; }

TEST(EngineDelay, MessagesArriveByTheirTimeAndThenInTheOrderOfTheirPuts) {
  Rig rig;
  rig.define_queue("Q");
  put_later(rig, persistent_put("third"), 2'000);
  put_later(rig, persistent_put("first"), 1'000);
  put_later(rig, plain_put("second"), 1'000);
  let_time_pass(rig, 1'000);
  EXPECT_EQ(rig.drain("Q"), Texts{});
  let_time_pass(rig, 2'000);
  EXPECT_EQ(rig.drain("Q"), (Texts{"first", "second", "third"}));
}

TEST(EngineDelay, APersistentMessageArrivesOnceThroughAnyCrash) {
  sweep_power_cuts(
      [](Rig& rig) {
        rig.define_queue("Q");
        put_later(rig, persistent_put("payment"), 500);
      },
      [](Rig& rig) {
        let_time_pass(rig, 501);
        return true;
      },
      [](Rig& rig, bool) {
        let_time_pass(rig, 1);
        EXPECT_EQ(rig.drain("Q"), Texts{"payment"});
        EXPECT_EQ(waiting_count(rig), 0u);
      });
}

TEST(EngineDelay, AMessageThatHasNowhereToGoWaitsUntilItHas) {
  Rig rig;
  rig.define_queue("Q");
  put_later(rig, persistent_put("payment"), 500);
  rig.define_queue("Q", {{MQIA_INHIBIT_PUT, MQQA_PUT_INHIBITED}});
  EXPECT_EQ(put_later(rig, persistent_put("refused"), 500), MQRC_PUT_INHIBITED);
  let_time_pass(rig, 1'000);
  EXPECT_EQ(waiting_count(rig), 1u);
  rig.define_queue("Q");
  let_time_pass(rig, 10'000);
  EXPECT_EQ(rig.drain("Q"), Texts{"payment"});
}

TEST(EngineDelay, APublicationThatFailsWaitsAndIsNoDeadLetter) {
  Rig rig;
  rig.define_queue("DEAD");
  rig.define(rig.engine().catalog().queue_manager(), {{MQCA_DEAD_LETTER_Q_NAME, "DEAD"}});
  const auto set_topic = [&](int32_t inhibit) {
    rig.define(Object(ObjectType::kTopic, 0, "T"), {{MQCA_TOPIC_STRING, "a"}, {MQIA_INHIBIT_PUB, inhibit}});
  };
  set_topic(MQTA_PUB_ALLOWED);
  const ConnectionId connection = rig.connect();
  const HandleId subscribed = rig.subscribe(connection, {{MQSO_CREATE | MQSO_MANAGED, "", "a"}}).destination;
  PutRequest request = persistent_put("news");
  request.delay_ms = 500;
  rig.put(connection,
          rig.open(connection, {.object_type = MQOT_TOPIC, .name = "T", .options = MQOO_OUTPUT}).handle,
          request);
  set_topic(MQTA_PUB_INHIBITED);
  let_time_pass(rig, 1'000);
  EXPECT_EQ(waiting_count(rig), 1u);
  set_topic(MQTA_PUB_ALLOWED);
  let_time_pass(rig, 10'000);
  EXPECT_EQ(rig.drain(connection, subscribed), Texts{"news"});
}

TEST(EngineDelay, APublicationWaitsOutAFullDiskEvenIfItMayBeDiscarded) {
  for (const int32_t options : {MQPMO_NONE, MQPMO_RETAIN}) {
    Rig rig;
    const ConnectionId connection = rig.connect();
    const auto subscribe = [&] {
      return rig.subscribe(connection, {{MQSO_CREATE | MQSO_MANAGED | MQSO_DURABLE, "", "a", "S"}})
          .destination;
    };
    const HandleId early = options == MQPMO_NONE ? subscribe() : MQHO_NONE;
    const std::string news(20'000, 'n');
    PutRequest request = persistent_put(news, options);
    request.md.Report = MQRO_DISCARD_MSG;
    request.delay_ms = 500;
    rig.put(connection, rig.open(connection, {MQOT_TOPIC, "", "", "", "", "a", "", MQOO_OUTPUT}).handle,
            request);
    rig.fill_disk();
    let_time_pass(rig, 1'000);
    EXPECT_EQ(waiting_count(rig), 1u);
    rig.disk.set_capacity(UINT64_MAX);
    for (int seconds = 0; seconds < 12; ++seconds) let_time_pass(rig, 1'000);
    EXPECT_EQ(rig.drain(connection, early != MQHO_NONE ? early : subscribe()), Texts{news});
  }
}

TEST(EngineDelay, ExpiryCountsFromThePut) {
  Rig rig;
  rig.define_queue("Q");
  rig.define_queue("REPLY");
  PutRequest request = persistent_put("offer");
  request.md.Expiry = 20;
  request.md.Report = MQRO_EXPIRATION_WITH_FULL_DATA;
  set_field(request.md.ReplyToQ, "REPLY");
  EXPECT_EQ(put_later(rig, request, 3'000), MQRC_EXPIRY_ERROR);
  put_later(rig, request, 1'000);
  let_time_pass(rig, 2'000);
  EXPECT_EQ(rig.drain("Q"), Texts{});
  EXPECT_EQ(rig.drain("REPLY"), Texts{"offer"});
}

TEST(EngineDelay, NoProgramPutsToTheQueueOnWhichTheyWait) {
  Rig rig;
  EXPECT_EQ(put_later(rig, persistent_put("forged"), 0, kWaitingQueue), MQRC_PUT_INHIBITED);
}

TEST(EngineDelay, ThoseThatAreNotDueCostNothing) {
  Rig rig;
  rig.define_queue("Q");
  for (int i = 0; i < 500; ++i) put_later(rig, plain_put("x"), 3'600'000);
  const uint64_t before = rig.engine().counters().steps;
  put_later(rig, plain_put("soon"), 10);
  let_time_pass(rig, 5'000);
  EXPECT_LT(rig.engine().counters().steps - before, 20u);
  EXPECT_EQ(rig.drain("Q"), Texts{"soon"});
}

}  // namespace
}  // namespace tenace
