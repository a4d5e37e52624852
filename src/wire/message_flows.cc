#include "wire/message_flows.h"

#include <fmt/core.h>

namespace tenace {
namespace {

constexpr std::string_view kMessageHeaderId = "MSH ";
constexpr size_t kMessageHeaderBytes = 20;
constexpr uint32_t kResyncBytes = 12;
constexpr uint32_t kResetBytes = 8;

SegmentHeader whole_header(SegmentType type, uint64_t luwid) {
  return {.type = type, .flags = kWholeFlags, .luwid = luwid};
}

}  // namespace

void append_message(std::string& out, SegmentHeader header, uint32_t sequence, std::string_view transmission,
                    uint32_t transmission_bytes) {
  const size_t overhead = header.size() + kMessageHeaderBytes;
  const size_t room = (transmission_bytes - overhead) & ~size_t{3};
  out.reserve(out.size() + transmission.size() + (transmission.size() / room + 1) * (overhead + 3));
  header.type = SegmentType::kMessageData;
  std::string_view rest = transmission;
  uint32_t segment = 0;
  do {
    const std::string_view part = rest.substr(0, room);
    rest.remove_prefix(part.size());
    header.flags = (segment == 0 ? kFirstFlag : 0) | (rest.empty() ? kLastFlag : 0);
    std::string head(kMessageHeaderId);
    ByteWriter writer(head, header.order);
    writer.u32(sequence);
    writer.u32(static_cast<uint32_t>(part.size()));
    writer.u32(segment++);
    writer.u32(static_cast<uint32_t>(transmission.size()));
    append_segment(out, header, head, part);
  } while (!rest.empty());
}

Result<std::optional<ChannelMessage>> MessageJoiner::add(const Segment& segment, size_t max_bytes) {
  ByteReader in = segment.reader();
  const bool identified = in.bytes(4) == kMessageHeaderId;
  const uint32_t sequence = in.u32();
  const uint32_t part_length = in.u32();
  const uint32_t number = in.u32();
  const uint32_t length = in.u32();
  const std::string_view part = in.bytes(part_length);
  if (!identified || !in.ok()) return protocol_error("a message segment is malformed");
  if (length > max_bytes) {
    return protocol_error(
        fmt::format("a message of {} bytes is longer than the agreed MAXMSGL of {}", length, max_bytes));
  }
  if (number != next_segment_ || segment.header.has(kFirstFlag) == joining() ||
      (joining() && (sequence != sequence_ || length != length_))) {
    return protocol_error("a message segment is out of place");
  }
  const size_t joined = bytes_.size() + part.size();
  if (joined > length || segment.header.has(kLastFlag) != (joined == length)) {
    return protocol_error("the segments of a message do not add up to its length");
  }
  bytes_.append(part);
  sequence_ = sequence;
  length_ = length;
  next_segment_ = joined == length ? 0 : number + 1;
  if (joining()) return std::optional<ChannelMessage>();
  return std::optional(
      ChannelMessage{segment.header.luwid, sequence, SharedBytes(std::exchange(bytes_, {}))});
}

void append_resync(std::string& out, const ResyncData& data) {
  std::string body;
  ByteWriter writer(body);
  writer.u32(kResyncBytes);
  writer.u32(data.sequence);
  writer.u32(data.was_reset ? 1 : 0);
  append_segment(out, whole_header(SegmentType::kResync, data.luwid), body);
}

Result<ResyncData> read_resync(const Segment& segment) {
  ByteReader in = segment.reader();
  const uint32_t length = in.u32();
  const ResyncData data{segment.header.luwid, in.u32(), in.u32() != 0};
  if (!in.ok() || length < kResyncBytes) return protocol_error("a resynchronisation segment is cut short");
  return data;
}

void append_reset(std::string& out, uint64_t luwid, uint32_t next_sequence) {
  std::string body;
  ByteWriter writer(body);
  writer.u32(kResetBytes);
  writer.u32(next_sequence);
  append_segment(out, whole_header(SegmentType::kReset, luwid), body);
}

Result<uint32_t> read_reset(const Segment& segment) {
  ByteReader in = segment.reader();
  in.skip(4);
  const uint32_t next_sequence = in.u32();
  if (!in.ok() || next_sequence == 0) return protocol_error("a reset segment is malformed");
  return next_sequence;
}

void append_ping(std::string& out, std::string_view data) {
  std::string length;
  ByteWriter(length).u32(static_cast<uint32_t>(data.size()));
  append_segment(out, whole_header(SegmentType::kPing, 0), length, data);
}

Result<std::string_view> read_ping(const Segment& segment) {
  ByteReader in = segment.reader();
  const std::string_view data = in.counted();
  if (!in.ok()) return protocol_error("a ping segment is cut short");
  return data;
}

}  // namespace tenace
