#include "wire/calls.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace tenace {
namespace {

constexpr size_t kApiHeaderLength = 16;

class CallCodec : public testing::TestWithParam<ByteOrder> {
 protected:
  template <typename AnyCall>
  Result<AnyCall> received(const AnyCall& call) {
    return decode_request<AnyCall>(SharedBytes(encode_request(call, GetParam())), GetParam());
  }
};

Put1Call sample_put1() {
  Put1Call call;
  call.object.od.Version = MQOD_VERSION_4;
  set_field(call.object.od.ObjectName, "PAY");
  call.object.object_string = "rates/eur";
  call.object.selection = "a > 1";
  call.md.Persistence = MQPER_PERSISTENT;
  call.pmo.Version = MQPMO_VERSION_3;
  call.pmo.Options = MQPMO_SYNCPOINT;
  call.data = SharedBytes("TNCX!");
  return call;
}

TEST_P(CallCodec, StructuresHaveTheirLengthsOnTheWire) {
  const std::vector<size_t> od_lengths = {168, 200, 336, 400}, pmo_lengths = {128, 152, 176},
                            gmo_lengths = {72, 80, 100, 112};
  for (int32_t version = 1; version <= 4; ++version) {
    OpenCall open;
    open.object.od.Version = version;
    EXPECT_EQ(encode_request(open, GetParam()).size(), kApiHeaderLength + od_lengths[version - 1] + 4 + 84);
    GetCall get;
    get.gmo.Version = version;
    EXPECT_EQ(encode_request(get, GetParam()).size(), kApiHeaderLength + 364 + gmo_lengths[version - 1] + 4);
    PutCall put;
    put.pmo.Version = std::min(version, 3);
    EXPECT_EQ(encode_request(put, GetParam()).size(),
              kApiHeaderLength + 364 + pmo_lengths[put.pmo.Version - 1] + 4);
  }
  EXPECT_EQ(encode_request(ConnectCall(), GetParam()).size(), kApiHeaderLength + 472);
}

TEST_P(CallCodec, APutKeepsItsTextsDataAndExtras) {
  Put1Call sent = sample_put1();
  EXPECT_FALSE(received(sent)->extras);
  sent.extras.emplace().persistence = {Persistence::kPersistent, Decider::kAliasQueue, "PAY"};
  const Put1Call got = *received(sent);
  EXPECT_EQ(field_text(got.object.od.ObjectName), "PAY");
  EXPECT_EQ(got.object.object_string, "rates/eur");
  EXPECT_EQ(got.object.selection, "a > 1");
  EXPECT_EQ(got.md.Persistence, MQPER_PERSISTENT);
  EXPECT_EQ(got.pmo.Options, MQPMO_SYNCPOINT);
  EXPECT_EQ(got.data.view(), "TNCX!");
  EXPECT_EQ(got.extras->persistence, sent.extras->persistence);
}

TEST_P(CallCodec, EveryCutOfARequestIsRefused) {
  const SharedBytes whole(encode_request(sample_put1(), GetParam()));
  for (size_t length = 0; length + 3 < whole.size(); ++length) {
    EXPECT_FALSE(decode_request<Put1Call>(whole.slice(0, length), GetParam()).ok()) << length;
  }
}

TEST_P(CallCodec, AGetReplyHasTheWholeLengthAndTheDataThatFits) {
  GetCall client;
  client.length = 3;
  GetCall server = *received(client);
  server.set_outcome(MQCC_WARNING, MQRC_TRUNCATED_MSG_FAILED);
  server.length = 10;
  server.data = SharedBytes("012");
  ASSERT_TRUE(decode_reply(SharedBytes(encode_reply(server, GetParam())), GetParam(), client).ok());
  EXPECT_EQ(client.reason, MQRC_TRUNCATED_MSG_FAILED);
  EXPECT_EQ(client.length, 10);
  EXPECT_EQ(client.data.view(), "012");
}

TEST_P(CallCodec, ABareRefusalAnswersAnyCall) {
  OpenCall call;
  ASSERT_TRUE(decode_reply(SharedBytes(encode_refusal(MQRC_OD_ERROR, GetParam())), GetParam(), call).ok());
  EXPECT_EQ(call.status().reason(), MQRC_OD_ERROR);
}

TEST_P(CallCodec, WrongValuesNameTheStructureAtFault) {
  Put1Call put = sample_put1();
  put.pmo.Version = 4;
  EXPECT_EQ(received(put).reason(), MQRC_PMO_ERROR);
  put.object.selection.resize(kMaxVariableText + 1);
  EXPECT_EQ(received(put).reason(), MQRC_SELECTION_STRING_ERROR);
  InquireCall inquire;
  inquire.selectors.resize(kMaxSelectors + 1);
  EXPECT_EQ(received(inquire).reason(), MQRC_SELECTOR_LIMIT_EXCEEDED);
}

INSTANTIATE_TEST_SUITE_P(BothOrders, CallCodec, testing::Values(ByteOrder::kBig, ByteOrder::kLittle));

}  // namespace
}  // namespace tenace
