#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/byte_io.h"
#include "base/bytes.h"
#include "base/indicator.h"
#include "base/result.h"

// The framing of the channel protocol. docs/protocol.md describes the bytes.
namespace tenace {

// The transmission size that Tenace proposes, the least that it agrees to, and the longest segment that it
// reads. All three include the header.
inline constexpr uint32_t kTransmissionBytes = 32748;
inline constexpr uint32_t kMinTransmissionBytes = 4096;
inline constexpr uint32_t kMaxSegmentBytes = 32768;
inline constexpr size_t kLongestHeaderBytes = 36;

// Enough for a call with a payload of this length, in segments of any size that can be agreed.
constexpr size_t framed_bytes(size_t payload_bytes) {
  return payload_bytes +
         (payload_bytes / (kMinTransmissionBytes - kLongestHeaderBytes) + 1) * kLongestHeaderBytes;
}

enum class HeaderKind : uint8_t {
  kPlain,         // "TSH "
  kConversation,  // "TSHM": one conversation of a shared socket.
  kSocket,        // "TSHC": a shared socket as a whole.
};

enum class SegmentType : uint8_t {
  kInitialData = 0x01,
  kResync = 0x02,
  kReset = 0x03,
  kMessageData = 0x04,
  kStatus = 0x05,
  kSecurity = 0x06,
  kPing = 0x07,
  kUserId = 0x08,
  kHeartbeat = 0x09,
  kConnectionAuth = 0x0A,
  kRenegotiate = 0x0B,
  kSocketAction = 0x0C,
  kAsyncMessage = 0x0D,
  kRequestMessages = 0x0E,
  kNotification = 0x0F,
  kConnect = 0x81,
  kDisconnect = 0x82,
  kOpen = 0x83,
  kClose = 0x84,
  kGet = 0x85,
  kPut = 0x86,
  kPut1 = 0x87,
  kSet = 0x88,
  kInquire = 0x89,
  kCommit = 0x8A,
  kBackout = 0x8B,
  kSpi = 0x8C,
  kStat = 0x8D,
  kSubscribe = 0x8E,
  kSubscriptionRequest = 0x8F,
  kFirstXa = 0xA1,
  kLastXa = 0xAA,
  kControl = 0xE1,  // Tenace's own, on local connections only.
  kAwait = 0xE2,    // Tenace's own, like the next: see AwaitCall.
  kCancelAwait = 0xE3,
  kPasswordKey = 0xE8,  // Tenace's own, like the next: see SealedAuth.
  kSealedAuth = 0xE9,
  kClusterNote = 0xEC,  // Tenace's own, on cluster channels only.
};

constexpr SegmentType reply_to(SegmentType request) {
  return static_cast<SegmentType>(static_cast<uint8_t>(request) + 0x10);
}

// Bits of SegmentHeader::flags.
inline constexpr uint8_t kConfirmFlag = 0x01;
inline constexpr uint8_t kErrorFlag = 0x02;
inline constexpr uint8_t kRequestCloseFlag = 0x04;
inline constexpr uint8_t kCloseFlag = 0x08;
inline constexpr uint8_t kFirstFlag = 0x10;
inline constexpr uint8_t kLastFlag = 0x20;
inline constexpr uint8_t kAcceptedFlag = 0x40;
inline constexpr uint8_t kDeadLetterFlag = 0x80;
inline constexpr uint8_t kWholeFlags = kFirstFlag | kLastFlag;

// Bits of the byte behind those. No SegmentHeader has them: see compression.h.
inline constexpr uint8_t kHeaderCompressedFlag = 0x01;
inline constexpr uint8_t kDataCompressedFlag = 0x02;
inline constexpr uint8_t kCompressionDescribedFlag = 0x04;
inline constexpr uint8_t kCompressionFlags = 0x07;

inline constexpr uint16_t kWireCcsid = 819;

struct SegmentHeader {
  HeaderKind kind = HeaderKind::kPlain;
  SegmentType type = SegmentType::kStatus;
  uint8_t flags = 0;
  uint32_t conversation = 0;  // This and `request` travel with HeaderKind::kConversation only.
  uint32_t request = 0;
  ByteOrder order = ByteOrder::kLittle;  // Of the integers in the body.
  uint64_t luwid = 0;                    // A message channel's batch. Its bytes travel big-endian.
  int32_t encoding = MQENC_NATIVE;
  uint16_t ccsid = kWireCcsid;

  bool has(uint8_t flag) const { return (flags & flag) != 0; }
  bool is_whole() const { return (flags & kWholeFlags) == kWholeFlags; }
  size_t size() const { return kind == HeaderKind::kConversation ? 36 : 28; }
  bool operator==(const SegmentHeader&) const = default;
};

struct Segment {
  SegmentHeader header;
  std::string_view body;  // With its padding.

  ByteReader reader() const { return ByteReader(body, header.order); }
};

// Appends one segment with exactly these flags. Its body is `head`, then `data`, then zeros up to a multiple
// of 4.
void append_segment(std::string& out, const SegmentHeader& header, std::string_view head = "",
                    std::string_view data = "");

// Appends an MQI request or reply, `head` then `data`, as segments of at most `transmission_bytes`. It adds
// the first and last flags, and no padding.
void append_call(std::string& out, SegmentHeader header, std::string_view head, std::string_view data,
                 uint32_t transmission_bytes);

// Turns the end of `out` into what append_call() would have appended. From `start` on, it holds room for one
// header and then the payload, which can so be encoded where it is needed.
void frame_call(std::string& out, size_t start, SegmentHeader header, uint32_t transmission_bytes);

// Where the last of these whole segments starts.
size_t last_segment_offset(std::string_view segments);
size_t count_segments(std::string_view segments);

// A segment as it travels, with its header and perhaps compressed.
struct FramedSegment {
  SegmentHeader header;
  uint8_t compression_flags = 0;
  std::string_view bytes;
};
// Takes it from the front of `input`, or nothing if that holds only a part of one.
Result<std::optional<FramedSegment>> take_framed_segment(std::string_view& input);

// Of the segments that were compressed or expanded.
struct CompressionFigures {
  Indicator saved_percent;
  Indicator time_us;

  // `began_us` is from stopwatch_us().
  void add(size_t plain_bytes, size_t packed_bytes, int64_t began_us);
};

// The peer broke the protocol: 2009, with `text` as the cause.
Error protocol_error(std::string text);

// Cuts a byte stream into segments. It copies only a segment that straddles two inputs or is compressed, and
// holds no memory between segments.
class SegmentReader {
 public:
  // Takes bytes from the front of `input`. Returns the next segment, or none once `input` is used up. The
  // body lasts until the next call, and no longer than the bytes of `input`. After an error the stream is
  // unusable.
  Result<std::optional<Segment>> next(std::string_view& input);
  // Of a segment that has not arrived in full.
  size_t partial_bytes() const { return delivered_ ? 0 : partial_.size(); }
  // From now on a compressed segment is expanded, and no error.
  void allow_compression(CompressionFigures* figures = nullptr) {
    allows_compression_ = true;
    figures_ = figures;
  }

 private:
  Result<std::optional<Segment>> read(const FramedSegment& framed);

  CompressionFigures* figures_ = nullptr;
  bool allows_compression_ = false;
  std::string partial_;
  bool delivered_ = false;
};

// An MQI request or reply, put together from its segments.
struct Call {
  SegmentHeader header;  // The first segment's.
  SharedBytes body;      // From the API header on, with the padding.
  // It was longer than the limit, and `body` is the first segment's alone.
  bool too_long = false;

  ByteReader reader() const { return ByteReader(body.view(), header.order); }
};

// Joins the segments of one conversation's calls.
class CallJoiner {
 public:
  // Returns the call once its last segment has come. A call longer than `max_bytes` is read and dropped.
  Result<std::optional<Call>> add(const Segment& segment, size_t max_bytes);
  bool joining() const { return first_.has_value(); }
  size_t held_bytes() const { return body_.size(); }

 private:
  std::optional<SegmentHeader> first_;
  std::string body_;
  size_t first_bytes_ = 0;
  size_t dropped_bytes_ = 0;
};

}  // namespace tenace
