#include "wire/consumer_flows.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace tenace {
namespace {

std::string little_endian_words(std::initializer_list<int32_t> values) {
  std::string bytes;
  ByteWriter out(bytes);
  for (const int32_t value : values) out.i32(value);
  return bytes;
}

TEST(ConsumerFlows, ReadsABrowseByCorrelationId) {
  const std::string correlation_id(MQ_CORREL_ID_LENGTH, 'c');
  const std::string bytes =
      little_endian_words({1, 10, 0, 1, 4096, 0x34, 500, 0, 0x1E, 7, 0x20001, 819, 273, 0, 0, 2}) +
      correlation_id;
  const MessageRequest request = *read_message_request(ByteReader(bytes));
  EXPECT_EQ(request.options, MQGMO_BROWSE_FIRST | MQGMO_NO_SYNCPOINT);
  EXPECT_FALSE(request.for_listener);
  EXPECT_EQ(request.last_delivery, 7u);
  EXPECT_EQ(bytes_of(request.selection->md.CorrelId), correlation_id);
  for (size_t length = 0; length < bytes.size(); ++length) {
    EXPECT_FALSE(read_message_request(ByteReader(std::string_view(bytes).substr(0, length))).ok()) << length;
  }
}

TEST(ConsumerFlows, ADeliveryOfAnyLengthFitsItsSegments) {
  SeededRandom random(3);
  for (int round = 0; round < 100; ++round) {
    const std::string data = random.bytes(random.below(random.one_in(4) ? 4 : 13000));
    const std::string queue(1 + random.below(MQ_Q_NAME_LENGTH), 'Q');
    std::string bytes;
    append_delivery(bytes, {}, {.queue = queue, .md = default_descriptor(), .data = data},
                    kMinTransmissionBytes);
    std::string joined;
    SegmentReader reader;
    std::string_view input = bytes;
    for (uint16_t index = 0; !input.empty(); ++index) {
      const Segment segment = reader.next(input)->value();
      EXPECT_LE(segment.header.size() + segment.body.size(), kMinTransmissionBytes);
      EXPECT_EQ(segment.header.has(kLastFlag), input.empty());
      ByteReader in = segment.reader();
      in.skip(16);
      const uint32_t length = in.u32();
      EXPECT_EQ(in.u16(), index);
      in.skip(index == 0 ? 32 : 2);
      if (index == 0) {
        EXPECT_EQ(in.padded(in.u8()), queue);
        EXPECT_EQ(in.position() % 4, 0u);
        MQMD read{};
        ASSERT_TRUE(read_descriptor(in, read).ok());
      }
      joined.append(in.bytes(length));
    }
    EXPECT_EQ(joined, data);
  }
}

}  // namespace
}  // namespace tenace
