#include "wire/segment.h"

#include <byteswap.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "wire/compression.h"

namespace tenace {
namespace {

constexpr std::string_view kHeaderIds[] = {"TSH ", "TSHM", "TSHC"};  // By HeaderKind.
constexpr std::string_view kEbcdicHeaderStart = "\xE3\xE2\xC8";
constexpr size_t kFramePrefixBytes = 8;  // The identifier and the length.
// No message is this long, so a peer that is still sending has lost its way.
constexpr size_t kMaxDroppedCallBytes = size_t{256} << 20;

struct Frame {
  HeaderKind kind;
  size_t length;
};

Result<Frame> read_frame(std::string_view bytes) {
  ByteReader in(bytes, ByteOrder::kBig);
  const std::string_view id = in.bytes(4);
  const auto* known = std::ranges::find(kHeaderIds, id);
  if (known == std::end(kHeaderIds)) {
    if (id.starts_with(kEbcdicHeaderStart))
      return protocol_error("the peer uses EBCDIC, which is not supported");
    return protocol_error(fmt::format("the bytes {} do not start an MQ segment", to_hex(id)));
  }
  const Frame frame{static_cast<HeaderKind>(known - kHeaderIds), in.u32()};
  if (frame.length < SegmentHeader{.kind = frame.kind}.size()) {
    return protocol_error(fmt::format("a segment of {} bytes is shorter than its header", frame.length));
  }
  if (frame.length > kMaxSegmentBytes) {
    return protocol_error(
        fmt::format("a segment of {} bytes is over the limit of {}", frame.length, kMaxSegmentBytes));
  }
  return frame;
}

// Moves bytes from `input` until `partial` has `wanted`, and says whether it has.
bool fill(std::string& partial, std::string_view& input, size_t wanted) {
  const size_t count = std::min(input.size(), wanted - std::min(wanted, partial.size()));
  partial.append(input.substr(0, count));
  input.remove_prefix(count);
  return partial.size() >= wanted;
}

// A call starts with its length. Growing towards that in long steps spares a large call most of its copies,
// and a peer that lies gets no more than one step beyond what it has sent.
void make_room(std::string& call, size_t more) {
  constexpr size_t kGrowth = 16;
  const size_t needed = call.size() + more;
  if (needed <= call.capacity()) return;
  const size_t claimed = ByteReader(call, ByteOrder::kBig).u32();
  if (claimed < needed) return;
  std::string larger;  // reserve() would round up to twice the old size.
  larger.reserve(std::min(claimed, kGrowth * needed));
  call.swap(larger.append(call));
}

class EncodedHeader {
 public:
  EncodedHeader(const SegmentHeader& header, size_t body_bytes) : size_(header.size()) {
    char* at = std::copy_n(kHeaderIds[static_cast<size_t>(header.kind)].data(), 4, bytes_.data());
    add(at, static_cast<uint32_t>(size_ + body_bytes), ByteOrder::kBig);
    if (header.kind == HeaderKind::kConversation) {
      add(at, header.conversation, ByteOrder::kBig);
      add(at, header.request, ByteOrder::kBig);
    }
    add(at, static_cast<uint8_t>(header.order));
    add(at, static_cast<uint8_t>(header.type));
    add<uint8_t>(at, header.flags);
    add<uint8_t>(at, 0);
    add<uint64_t>(at, header.luwid, ByteOrder::kBig);
    add<int32_t>(at, header.encoding, header.order);
    add<uint16_t>(at, header.ccsid, header.order);
    add<uint16_t>(at, 0);
  }

  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  template <typename Integer>
  static void add(char*& at, Integer value, ByteOrder order = ByteOrder::kLittle) {
    if (order == ByteOrder::kBig) value = static_cast<Integer>(bswap_64(value) >> (64 - 8 * sizeof value));
    std::memcpy(at, &value, sizeof value);
    at += sizeof value;
  }

  std::array<char, kLongestHeaderBytes> bytes_{};
  size_t size_;
};

}  // namespace

Error protocol_error(std::string text) { return {MQRC_CONNECTION_BROKEN, std::move(text)}; }

void append_segment(std::string& out, const SegmentHeader& header, std::string_view head,
                    std::string_view data) {
  const size_t padding = -(head.size() + data.size()) % 4;
  out.append(EncodedHeader(header, head.size() + data.size() + padding).view());
  out.append(head).append(data).append(padding, '\0');
}

void append_call(std::string& out, SegmentHeader header, std::string_view head, std::string_view data,
                 uint32_t transmission_bytes) {
  const size_t start = out.size();
  out.reserve(start + framed_bytes(head.size() + data.size()));
  out.append(header.size(), '\0').append(head).append(data);
  frame_call(out, start, header, transmission_bytes);
}

void frame_call(std::string& out, size_t start, SegmentHeader header, uint32_t transmission_bytes) {
  TENACE_CHECK(transmission_bytes >= header.size() + 4);
  const size_t room = (transmission_bytes - header.size()) / 4 * 4;
  const size_t total = out.size() - start - header.size();
  const size_t last = total <= room ? 0 : (total - 1) / room;
  if (last > 0) out.resize(out.size() + last * header.size());
  const uint8_t flags = header.flags & ~kWholeFlags;
  // From the back, so that no piece is overwritten before it has moved.
  for (size_t piece = last + 1; piece-- > 0;) {
    char* const segment = out.data() + start + piece * (header.size() + room);
    const size_t length = std::min(room, total - piece * room);
    if (piece > 0) std::memmove(segment + header.size(), segment - (piece - 1) * header.size(), length);
    header.flags = flags | (piece == 0 ? kFirstFlag : 0) | (piece == last ? kLastFlag : 0);
    EncodedHeader(header, length).view().copy(segment, header.size());
  }
}

size_t last_segment_offset(std::string_view segments) {
  for (size_t offset = 0;;) {
    const size_t end = offset + read_frame(segments.substr(offset))->length;
    if (end >= segments.size()) return offset;
    offset = end;
  }
}

size_t count_segments(std::string_view segments) {
  size_t count = 0;
  for (size_t offset = 0; offset < segments.size(); ++count)
    offset += read_frame(segments.substr(offset))->length;
  return count;
}

void CompressionFigures::add(size_t plain_bytes, size_t packed_bytes, int64_t began_us) {
  saved_percent.add(packed_bytes < plain_bytes ? static_cast<int64_t>(100 - packed_bytes * 100 / plain_bytes)
                                               : 0);
  time_us.add(stopwatch_us() - began_us);
}

Result<std::optional<FramedSegment>> take_framed_segment(std::string_view& input) {
  if (input.size() < kFramePrefixBytes) return std::optional<FramedSegment>();
  TENACE_ASSIGN(const Frame frame, read_frame(input));
  if (frame.length > input.size()) return std::optional<FramedSegment>();
  const std::string_view bytes = input.substr(0, frame.length);
  input.remove_prefix(frame.length);
  SegmentHeader header{.kind = frame.kind};
  ByteReader in(bytes.substr(kFramePrefixBytes), ByteOrder::kBig);
  if (frame.kind == HeaderKind::kConversation) {
    header.conversation = in.u32();
    header.request = in.u32();
  }
  const uint8_t order = in.u8();
  header.order = static_cast<ByteOrder>(order);
  if (header.order != ByteOrder::kBig && header.order != ByteOrder::kLittle) {
    return protocol_error(fmt::format("a segment has the unknown byte order {}", order));
  }
  header.type = static_cast<SegmentType>(in.u8());
  header.flags = in.u8();
  const uint8_t compression = in.u8() & kCompressionFlags;
  header.luwid = in.u64();
  ByteReader ordered(in.rest(), header.order);
  header.encoding = ordered.i32();
  header.ccsid = ordered.u16();
  return std::optional<FramedSegment>({header, compression, bytes});
}

Result<std::optional<Segment>> SegmentReader::read(const FramedSegment& framed) {
  const auto& [header, compression, bytes] = framed;
  const Segment segment{header, bytes.substr(header.size())};
  if (compression == 0) return std::optional(segment);
  if (!allows_compression_) return protocol_error("a segment is compressed, which was not agreed");
  const int64_t began_us = stopwatch_us();
  TENACE_ASSIGN(partial_, expand_segment(segment, compression));
  if (figures_ != nullptr) figures_->add(partial_.size(), segment.body.size(), began_us);
  delivered_ = true;
  return std::optional<Segment>({header, partial_});
}

Result<std::optional<Segment>> SegmentReader::next(std::string_view& input) {
  if (std::exchange(delivered_, false)) std::string().swap(partial_);
  if (partial_.empty()) {
    TENACE_ASSIGN(const std::optional<FramedSegment> whole, take_framed_segment(input));
    if (whole) return read(*whole);
  }
  if (!fill(partial_, input, kFramePrefixBytes)) return std::optional<Segment>();
  TENACE_ASSIGN(const Frame frame, read_frame(partial_));
  partial_.reserve(frame.length);
  if (!fill(partial_, input, frame.length)) return std::optional<Segment>();
  delivered_ = true;
  std::string_view joined = partial_;
  TENACE_ASSIGN(const std::optional<FramedSegment> whole, take_framed_segment(joined));
  return read(*whole);
}

Result<std::optional<Call>> CallJoiner::add(const Segment& segment, size_t max_bytes) {
  const SegmentHeader& header = segment.header;
  if (header.has(kFirstFlag)) {
    if (first_) return protocol_error("a call began before the last segment of the one before it");
    if (header.has(kLastFlag)) {
      return std::optional<Call>(
          {header, SharedBytes::joined({segment.body}), segment.body.size() > max_bytes});
    }
    first_ = header;
    first_bytes_ = segment.body.size();
    body_.assign(segment.body);
    dropped_bytes_ = first_bytes_ > max_bytes ? first_bytes_ : 0;
  } else if (!first_ || first_->type != header.type) {
    return protocol_error("a segment continues a call that did not begin");
  } else if (dropped_bytes_ == 0 && body_.size() + segment.body.size() <= max_bytes) {
    make_room(body_, segment.body.size());
    body_.append(segment.body);
  } else {
    dropped_bytes_ += body_.size() - first_bytes_ + segment.body.size();
    if (dropped_bytes_ > kMaxDroppedCallBytes) return protocol_error("a call is longer than any message");
    body_.resize(first_bytes_);
    body_.shrink_to_fit();
  }
  if (!header.has(kLastFlag)) return std::optional<Call>();
  // A queued message keeps this buffer alive, so it must not keep the slack of its growth too.
  if (body_.capacity() - body_.size() > body_.size() / 8 + 64) body_.shrink_to_fit();
  Call call{*first_, SharedBytes(std::exchange(body_, {})), dropped_bytes_ > 0};
  first_.reset();
  return std::optional<Call>(std::move(call));
}

}  // namespace tenace
