#include "wire/compression.h"

#include <zlib.h>

#include <algorithm>

#include "base/clock.h"

namespace tenace {
namespace {

// Where the compressed part starts (2 bytes), the method for headers, and the method for data.
constexpr size_t kDescriptionBytes = 4;
// The description counts from the start of a plain header, whichever kind the segment has.
constexpr size_t kDescribedHeaderBytes = 28;
// From the end of a header.
constexpr size_t kCompressionFlagsFromEnd = 17;
constexpr size_t kLeastWorthCompressing = 128;

bool carries_message(SegmentType type) {
  return type == SegmentType::kPut || type == SegmentType::kPut1 || type == reply_to(SegmentType::kGet) ||
         type == SegmentType::kAsyncMessage || type == SegmentType::kMessageData;
}

// What stays readable at the start of a body.
size_t plain_prefix_bytes(const SegmentHeader& header) {
  if (header.type == SegmentType::kAsyncMessage) return 24;
  if (header.type == SegmentType::kMessageData) return 20;
  return header.has(kFirstFlag) ? 16 : 0;
}

const Bytef* as_zlib_input(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

// False, with nothing appended, if it would not be shorter.
bool append_compressed(std::string& out, const Segment& segment, Compression method) {
  const size_t prefix = plain_prefix_bytes(segment.header);
  if (segment.body.size() < prefix + kLeastWorthCompressing) return false;
  const std::string_view plain = segment.body.substr(prefix);
  std::string packed(plain.size() - 2 * kDescriptionBytes, '\0');
  uLongf length = packed.size();
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &length, as_zlib_input(plain), plain.size(),
                method == Compression::kFast ? Z_BEST_SPEED : Z_BEST_COMPRESSION) != Z_OK) {
    return false;
  }
  std::string head(segment.body.substr(0, prefix));
  const bool first = segment.header.has(kFirstFlag);
  if (first) {
    ByteWriter description(head, ByteOrder::kBig);
    description.u16(static_cast<uint16_t>(kDescribedHeaderBytes + prefix + kDescriptionBytes));
    description.u8(MQCOMPRESS_NONE);
    description.u8(static_cast<uint8_t>(method));
  }
  const size_t flags_at = out.size() + segment.header.size() - kCompressionFlagsFromEnd;
  append_segment(out, segment.header, head, {packed.data(), length});
  out[flags_at] =
      static_cast<char>(first ? kDataCompressedFlag | kCompressionDescribedFlag : kDataCompressedFlag);
  return true;
}

}  // namespace

std::vector<uint8_t> compression_offer(std::span<const int32_t> methods) {
  std::vector<uint8_t> offer;
  for (const int32_t method : methods) {
    for (const uint8_t known : {MQCOMPRESS_ZLIBFAST, MQCOMPRESS_ZLIBHIGH, MQCOMPRESS_NONE}) {
      if ((method == known || method == MQCOMPRESS_ANY) && std::ranges::count(offer, known) == 0)
        offer.push_back(known);
    }
  }
  if (offer.empty()) offer.push_back(MQCOMPRESS_NONE);
  return offer;
}

void compress_segments(std::string& bytes, size_t start, Compression method, CompressionFigures* figures) {
  if (method == Compression::kNone) return;
  std::string out;
  SegmentReader reader;
  bool described = false;  // Only a call's first segment names the method.
  for (std::string_view rest = std::string_view(bytes).substr(start); !rest.empty();) {
    const std::string_view before = rest;
    const Result<std::optional<Segment>> next = reader.next(rest);
    TENACE_CHECK(next.ok() && next->has_value());
    const Segment& segment = **next;
    const bool first = segment.header.has(kFirstFlag);
    const size_t written = out.size();
    const int64_t began_us = stopwatch_us();
    const bool compressed = carries_message(segment.header.type) && (first || described) &&
                            append_compressed(out, segment, method);
    if (first) described = compressed;
    const size_t plain_bytes = before.size() - rest.size();
    if (!compressed) out.append(before.substr(0, plain_bytes));
    if (figures != nullptr && carries_message(segment.header.type))
      figures->add(plain_bytes, out.size() - written, began_us);
  }
  bytes.resize(start);
  bytes.append(out);
}

Result<std::string> expand_segment(const Segment& segment, uint8_t compression_flags) {
  const Error malformed = protocol_error("a compressed segment is malformed, or too long");
  ByteReader in(segment.body, ByteOrder::kBig);
  std::string body(in.bytes(plain_prefix_bytes(segment.header)));
  if ((compression_flags & kCompressionDescribedFlag) != 0) {
    const size_t packed_at = in.u16();
    in.skip(2);
    if ((compression_flags & kDataCompressedFlag) != 0) {
      if (packed_at < kDescribedHeaderBytes + in.position()) return malformed;
      body.append(in.bytes(packed_at - kDescribedHeaderBytes - in.position()));
    }
  }
  if (!in.ok() || (compression_flags & kHeaderCompressedFlag) != 0) return malformed;
  const std::string_view rest = in.rest();
  if ((compression_flags & kDataCompressedFlag) == 0) return body.append(rest);

  const size_t plain_bytes = body.size();
  body.resize(kMaxSegmentBytes);
  uLongf length = body.size() - plain_bytes;
  if (uncompress(reinterpret_cast<Bytef*>(body.data() + plain_bytes), &length, as_zlib_input(rest),
                 rest.size()) != Z_OK) {
    return malformed;
  }
  body.resize(plain_bytes + length);
  return body;
}

}  // namespace tenace
