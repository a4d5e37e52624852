#include "engine/entry.h"

#include "engine/limits.h"

namespace tenace::core {
namespace {

enum SummaryFlag : uint8_t {
  kHasCorrelationId = 1,
  kHasExpiry = 2,
  kHasGroupPlace = 4,
  kReportsExpiry = 8,
  kKnownSummaryFlags = 15,
};

}  // namespace

GroupPlace place_of(const MQMD& md, size_t body_length) {
  return {to_id(md.GroupId), md.MsgSeqNumber, md.Offset, md.MsgFlags, static_cast<int32_t>(body_length)};
}

std::string encode_summary(const Summary& summary) {
  const auto& [entry, place] = summary;
  const bool has_correlation_id = !is_none(entry.correlation_id);
  std::string bytes;
  bytes.reserve(72);
  ByteWriter out(bytes);
  out.u8((has_correlation_id ? kHasCorrelationId : 0) | (entry.expires_wall_ms != 0 ? kHasExpiry : 0) |
         (entry.grouped ? kHasGroupPlace : 0) | (entry.reports_expiry ? kReportsExpiry : 0));
  out.u8(entry.priority);
  out.u32(entry.queue);
  out.u32(entry.put_wall_seconds);
  out.bytes(bytes_of(entry.message_id));
  if (has_correlation_id) out.bytes(bytes_of(entry.correlation_id));
  if (entry.expires_wall_ms != 0) out.u64(entry.expires_wall_ms);
  if (entry.grouped) {
    out.bytes(bytes_of(place.group));
    for (const int32_t value : {place.sequence, place.offset, place.flags, place.length}) out.i32(value);
  }
  return bytes;
}

std::optional<Summary> decode_summary(std::string_view bytes) {
  Summary summary;
  auto& [entry, place] = summary;
  ByteReader in(bytes);
  const uint8_t flags = in.u8();
  const uint8_t priority = in.u8();
  entry.priority = priority;
  entry.grouped = (flags & kHasGroupPlace) != 0;
  entry.reports_expiry = (flags & kReportsExpiry) != 0;
  entry.queue = in.u32();
  entry.put_wall_seconds = in.u32();
  in.copy_to(entry.message_id.data(), sizeof(Id));
  if (flags & kHasCorrelationId) in.copy_to(entry.correlation_id.data(), sizeof(Id));
  if (flags & kHasExpiry) entry.expires_wall_ms = in.u64();
  if (entry.grouped) {
    in.copy_to(place.group.data(), sizeof(Id));
    for (int32_t* field : {&place.sequence, &place.offset, &place.flags, &place.length}) *field = in.i32();
  }
  if (!in.ok() || in.remaining() != 0 || flags > kKnownSummaryFlags || priority > kMaxPriority) {
    return std::nullopt;
  }
  return summary;
}

}  // namespace tenace::core
