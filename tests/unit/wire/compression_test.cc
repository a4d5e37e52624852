#include "wire/compression.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace tenace {
namespace {

Result<std::string> expanded_payload(std::string_view bytes, bool allowed = true) {
  SegmentReader reader;
  if (allowed) reader.allow_compression();
  std::string payload;
  while (!bytes.empty()) {
    TENACE_ASSIGN(const std::optional<Segment> segment, reader.next(bytes));
    payload += segment->body;
  }
  return payload;
}

std::string compressed_put(std::string_view payload, HeaderKind kind = HeaderKind::kPlain) {
  std::string bytes;
  append_call(bytes, {.kind = kind, .type = SegmentType::kPut}, "", payload, kTransmissionBytes);
  compress_segments(bytes, 0, Compression::kFast);
  return bytes;
}

TEST(Compression, AnyMixOfTextAndNoiseComesBackAndNeverGrows) {
  SeededRandom random(1);
  for (int round = 0; round < 50; ++round) {
    std::string payload;
    for (int part = 0; part < 4; ++part) {
      const size_t length = random.below(random.one_in(2) ? 100 : 40000);
      payload += random.one_in(2) ? random.bytes(length) : std::string(length, 'x');
    }
    const std::string bytes = compressed_put(payload, HeaderKind::kConversation);
    EXPECT_LE(bytes.size(), framed_bytes(payload.size()));
    EXPECT_EQ(*expanded_payload(bytes), payload);
  }
}

TEST(Compression, IsRefusedUnlessAgreed) {
  EXPECT_FALSE(expanded_payload(compressed_put(std::string(1000, 'x')), false).ok());
}

TEST(Compression, ADamagedStreamIsRefused) {
  std::string bytes = compressed_put(std::string(1000, 'x'));
  bytes[bytes.size() - 5] ^= 1;
  EXPECT_FALSE(expanded_payload(bytes).ok());
}

TEST(Compression, NothingExpandsPastTheLongestSegment) {
  std::string call;
  append_call(call, {.type = SegmentType::kPut}, "", std::string(30000, 'x'), kTransmissionBytes);
  compress_segments(call, 0, Compression::kHigh);
  // The same stream, behind 5,000 more plain bytes.
  std::string body(16, '\0');
  ByteWriter out(body, ByteOrder::kBig);
  out.u16(28 + 20 + 5000);
  out.zeros(2 + 5000);
  body += call.substr(28 + 20);
  const Segment segment{{.type = SegmentType::kPut, .flags = kWholeFlags}, body};
  EXPECT_FALSE(expand_segment(segment, kDataCompressedFlag | kCompressionDescribedFlag).ok());
}

}  // namespace
}  // namespace tenace
