// A partner that breaks the protocol loses its own connection, and nothing else happens.
#include <gtest/gtest.h>

#include "message/transmission.h"
#include "pair.h"
#include "wire/message_flows.h"

namespace tenace::mca {
namespace {

class BadPartner : public testing::Test, protected Pair, StreamHandler {
 protected:
  void on_data(std::string_view) override {}
  void on_closed(const Status&) override { closed = true; }

  void open(const std::string& product = tenace_product_id()) {
    closed = false;
    stream = simulation.call("B");
    stream->start(*this);
    InitialData proposal = make_proposal(
        a.engine().catalog(), *a.engine().catalog().find(ObjectType::kChannel, kChannel), Purpose::kSend);
    proposal.queue_manager = "ROGUE";
    proposal.heartbeat_s = 0;
    proposal.product = product;
    std::string bytes;
    append_initial_data(bytes, {}, proposal);
    stream->write(bytes);
    bytes.clear();
    append_segment(bytes, {.type = SegmentType::kResync});
    stream->write(bytes);
  }

  static std::string message(uint32_t sequence, int32_t persistence, size_t length = 1) {
    std::string bytes;
    append_message(
        bytes, {.luwid = 7}, sequence,
        encode_transmission({"IN", "B", descriptor(persistence), SharedBytes(std::string(length, 'x'))}),
        kTransmissionBytes);
    return bytes;
  }

  void expect_ended_by(const std::string& bytes, std::string_view logged) {
    open();
    stream->write(bytes);
    EXPECT_TRUE(simulation.run_until([&] { return closed; }, 70'000)) << logged;
    EXPECT_TRUE(b.logged(logged)) << logged << testing::PrintToString(b.logger().lines());
    EXPECT_EQ(b.depth("IN"), 0U);
  }

  std::unique_ptr<Stream> stream;
  bool closed = false;
};

TEST_F(BadPartner, OneThatIsNotTenaceIsRefused) {
  open("MQMM09040300");
  EXPECT_TRUE(simulation.run_until([&] { return closed; }));
  EXPECT_TRUE(b.logged("not a Tenace queue manager (its product id is 'MQMM09040300')"));
}

TEST_F(BadPartner, EachBreachEndsItsConnectionWithTheReason) {
  alter_receiver({{MQIACH_MAX_MSG_LENGTH, 50'000}});
  ASSERT_TRUE(a.start(kChannel).ok());
  const std::string good = message(1, MQPER_PERSISTENT);
  std::string headless;
  append_message(headless, {}, 1, "no header", kTransmissionBytes);
  std::string confirm;
  append_status(confirm, {.flags = kConfirmFlag, .luwid = 8}, {});

  expect_ended_by(message(1, MQPER_PERSISTENCE_AS_Q_DEF), "a message has Persistence 2");
  expect_ended_by(good + message(3, MQPER_PERSISTENT), "message number 3 came in place of 2");
  expect_ended_by(good + message(2, 1) + message(3, 1) + message(4, 1), "longer than the agreed 3 messages");
  expect_ended_by(message(1, 1, 60'000), "longer than the agreed MAXMSGL of 50000");
  expect_ended_by(message(1, 1, 40'000).substr(0, kTransmissionBytes) + good, "out of place");
  expect_ended_by(headless, "valid MQXQH");
  expect_ended_by(confirm, "an empty batch");
  expect_ended_by(good + confirm, "before the last one was confirmed");
  expect_ended_by(good.substr(0, 40), "stalled in the middle of a segment");

  EXPECT_FALSE(a.logged("abnormally"));
  send({"1"});
  simulation.run_for(1000);
  EXPECT_EQ(arrived(), numbered(1));
}

}  // namespace
}  // namespace tenace::mca
