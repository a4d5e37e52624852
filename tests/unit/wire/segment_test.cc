#include "wire/segment.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "base/text.h"
#include "wire/flows.h"
#include "wire/initial_data.h"

namespace tenace {
namespace {

Segment only_segment(std::string_view bytes) {
  const Segment segment = SegmentReader().next(bytes)->value();
  EXPECT_TRUE(bytes.empty());
  return segment;
}

std::string framing_complaint(std::string_view bytes) { return SegmentReader().next(bytes).error().text; }

// Feeds `bytes` in random pieces.
Result<std::vector<Call>> join_calls(std::string_view bytes, size_t max_bytes, Random& random) {
  SegmentReader reader;
  CallJoiner joiner;
  std::vector<Call> calls;
  while (!bytes.empty()) {
    std::string_view piece = bytes.substr(0, 1 + random.below(random.one_in(2) ? 9 : 9000));
    bytes.remove_prefix(piece.size());
    while (true) {
      TENACE_ASSIGN(const auto segment, reader.next(piece));
      if (!segment) break;
      TENACE_ASSIGN(auto call, joiner.add(*segment, max_bytes));
      if (call) calls.push_back(*call);
    }
  }
  return calls;
}

TEST(Segment, HasTheDocumentedHeader) {
  std::string bytes;
  append_segment(bytes, {HeaderKind::kConversation, SegmentType::kPut, kWholeFlags, 3, 1}, "a", "b");
  EXPECT_EQ(bytes, *from_hex("5453484D"
                             "00000028"
                             "00000003"
                             "00000001"
                             "02863000"
                             "0000000000000000"
                             "22020000"
                             "33030000"
                             "61620000"));
}

TEST(Segment, CallsOfAnyLengthSurviveAnyCutting) {
  SeededRandom random(1);
  for (int round = 0; round < 200; ++round) {
    const SegmentHeader header{.kind = static_cast<HeaderKind>(random.below(3)),
                               .type = SegmentType::kPut,
                               .order = random.one_in(2) ? ByteOrder::kBig : ByteOrder::kLittle,
                               .luwid = random.next()};
    const std::string head = random.bytes(random.below(300));
    const std::string data = random.bytes(random.below(random.one_in(2) ? 8 : 5000));
    std::string bytes;
    append_call(bytes, header, head, data, static_cast<uint32_t>(40 + random.below(2000)));
    const auto calls = join_calls(bytes + bytes, SIZE_MAX, random);
    ASSERT_EQ(calls->size(), 2u);
    EXPECT_EQ(calls->back().body.view(), head + data);
    EXPECT_EQ(calls->back().header.luwid, header.luwid);
  }
}

TEST(Segment, ACallThatJustFillsItsSegmentsIsFramedBehindAnother) {
  SeededRandom random(3);
  const SegmentHeader header{.kind = HeaderKind::kConversation, .type = SegmentType::kPut};
  const size_t room = kMinTransmissionBytes - header.size();
  for (const size_t length : {size_t{0}, room - 1, room, room + 1, 3 * room, 3 * room + 1}) {
    const std::string data = random.bytes(length);
    std::string bytes;
    append_call(bytes, header, "first", "", kMinTransmissionBytes);
    const size_t start = bytes.size();
    frame_call(bytes.append(header.size(), '\0').append(data), start, header, kMinTransmissionBytes);
    EXPECT_LE(bytes.size() - start, framed_bytes(length));
    const auto calls = *join_calls(bytes, SIZE_MAX, random);
    ASSERT_EQ(calls.size(), 2u);
    EXPECT_EQ(calls[0].body.view(), "first");
    EXPECT_EQ(calls[1].body.view(), data);
  }
}

TEST(Segment, ACallPastTheLimitIsDroppedAndTheNextIsRead) {
  SeededRandom random(2);
  std::string bytes;
  append_call(bytes, {}, "head", std::string(9000, 'x'), 128);
  append_call(bytes, {}, "next", "", 128);
  const auto calls = *join_calls(bytes, 1000, random);
  EXPECT_TRUE(calls[0].too_long);
  EXPECT_EQ(calls[0].body.view(), "head" + std::string(96, 'x'));
  EXPECT_FALSE(calls[1].too_long);
  EXPECT_EQ(calls[1].body.view(), "next");
}

TEST(Segment, CallsMustBeginAndEndInTurn) {
  const Segment first{{.flags = kFirstFlag}, "data"};
  const Segment last{{.flags = kLastFlag}, "data"};
  CallJoiner joiner;
  EXPECT_FALSE(joiner.add(last, 100).ok());
  EXPECT_TRUE(joiner.add(first, 100).ok());
  EXPECT_FALSE(joiner.add(first, 100).ok());
}

TEST(Segment, BadFramingIsNamedFromTheFirstEightBytes) {
  EXPECT_EQ(framing_complaint("GET / HT"), "the bytes 47455420 do not start an MQ segment");
  EXPECT_EQ(framing_complaint(*from_hex("5453482000008001")),
            "a segment of 32769 bytes is over the limit of 32768");
  EXPECT_EQ(framing_complaint(*from_hex("5453484D00000020")),
            "a segment of 32 bytes is shorter than its header");
  EXPECT_EQ(framing_complaint(*from_hex("E3E2C84000000020")), "the peer uses EBCDIC, which is not supported");
}

TEST(InitialData, RoundTripsInBothByteOrders) {
  const InitialData data{.capabilities = 0x285126,
                         .refused = 0x080001,
                         .changed = 0x0190,
                         .batch_size = 50,
                         .max_message_bytes = 7,
                         .sequence_wrap = 8,
                         .channel = "A.B",
                         .queue_manager = "QM",
                         .heartbeat_s = 300,
                         .conversations = 10,
                         .process_id = 4,
                         .queue_manager_id = "ID"};
  for (const ByteOrder order : {ByteOrder::kBig, ByteOrder::kLittle}) {
    std::string bytes;
    append_initial_data(bytes, {.order = order}, data);
    EXPECT_EQ(bytes.size(), 28u + 240u);
    EXPECT_EQ(*read_initial_data(only_segment(bytes)), data);
  }
  EXPECT_EQ(data.product.size(), 12u);
}

TEST(InitialData, NegotiationSettlesInTwoRounds) {
  const InitialData own{
      .capabilities = 0x26, .max_message_bytes = 100, .heartbeat_s = 300, .conversations = 10};
  const InitialData proposal{
      .capabilities = 0x27, .max_message_bytes = 200, .heartbeat_s = 1, .conversations = 5};
  const InitialData answer = negotiate(proposal, own);
  EXPECT_EQ(answer.changed, kMessageSizeChanged | kHeartbeatChanged);
  EXPECT_EQ(answer.refused, 0x01u);
  EXPECT_EQ(answer.heartbeat_s, 300u);
  EXPECT_EQ(answer.conversations, 5u);
  EXPECT_FALSE(is_counter_proposal(negotiate(adopt(proposal, answer), own)));
  EXPECT_EQ(negotiate({.heartbeat_s = 0}, own).heartbeat_s, 0u);
}

TEST(Flows, StatusRoundTripsAndGivesAReason) {
  for (const StatusData& status : {StatusData{}, StatusData{StatusCode::kNoSuchChannel},
                                   StatusData{StatusCode::kSequenceMismatch, 7, MQRC_Q_FULL, "why"}}) {
    std::string bytes;
    append_status(bytes, {}, status);
    EXPECT_EQ(*read_status(only_segment(bytes)), status);
  }
  EXPECT_EQ(connect_error({StatusCode::kNoSuchChannel}).reason, MQRC_UNKNOWN_CHANNEL_NAME);
  EXPECT_EQ(connect_error({StatusCode::kNoSuchChannel, {}, MQRC_Q_FULL}).reason, MQRC_Q_FULL);
}

TEST(Flows, CredentialsRoundTripAndAreRefusedWhenCutShort) {
  std::string bytes;
  append_connection_auth(bytes, {}, {.user = "app", .secret = "passw0rd"});
  Segment segment = only_segment(bytes);
  EXPECT_EQ(read_connection_auth(segment)->secret, "passw0rd");
  segment.body = segment.body.substr(0, 30);
  EXPECT_FALSE(read_connection_auth(segment).ok());

  for (const size_t length : {kMaxTokenBytes, kMaxTokenBytes + 1}) {
    bytes.clear();
    append_connection_auth(bytes, {}, {MQCSP_AUTH_ID_TOKEN, "", std::string(length, 't')});
    const Result<ConnectionAuth> auth = read_connection_auth(only_segment(bytes));
    EXPECT_EQ(auth.ok() ? auth->secret.size() : 0, length == kMaxTokenBytes ? length : 0);
  }

  bytes.clear();
  append_user_id(bytes, {}, {"a-rather-long-name"});
  EXPECT_EQ(read_user_id(only_segment(bytes))->user, "a-rather-long-name");
}

}  // namespace
}  // namespace tenace
