#include "engine/queue/entry.h"

#include "engine/common/limits.h"
#include "message/parts.h"

namespace tenace::core {
namespace {

enum SummaryFlag : uint8_t {
  kHasCorrelationId = 1,
  kHasExpiry = 2,
  kHasGroupPlace = 4,
  kReportsExpiry = 8,
  kHasPlaceDetail = 16,
  kSharesBody = 32,
  kKnownSummaryFlags = 63,
};

}  // namespace

GroupPlace place_of(const MQMD& md, std::string_view headers, const SharedBytes& data) {
  const auto body_length = static_cast<int32_t>(headers.size() + data.size());
  GroupPlace place{to_id(md.GroupId), md.MsgSeqNumber, md.Offset, md.MsgFlags, body_length};
  const bool is_report = md.MsgType == MQMT_REPORT;
  if (is_report) place.feedback = md.Feedback;
  if (!place.is_segment()) return place;
  if (is_report && md.OriginalLength != MQOL_UNDEFINED) {
    place.length = md.OriginalLength;
  } else if (starts_with_header(md)) {
    const Content body = LaidOut{format_of(md), std::string(headers), data}.joined();
    place.length = static_cast<int32_t>(MessageParts(body).data().data.size());
    place.header_length = std::max(0, body_length - place.length);
  }
  return place;
}

std::string encode_summary(const Summary& summary) {
  const auto& [entry, place, body] = summary;
  const bool has_correlation_id = !is_none(entry.correlation_id);
  const bool has_detail = entry.grouped && (place.header_length != 0 || place.feedback != 0);
  std::string bytes;
  bytes.reserve(72);
  ByteWriter out(bytes);
  out.u8((has_correlation_id ? kHasCorrelationId : 0) | (entry.expires_wall_ms != 0 ? kHasExpiry : 0) |
         (entry.grouped ? kHasGroupPlace : 0) | (entry.reports_expiry ? kReportsExpiry : 0) |
         (has_detail ? kHasPlaceDetail : 0) | (entry.shares_body ? kSharesBody : 0));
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
  if (has_detail) {
    for (const int32_t value : {place.header_length, place.feedback}) out.i32(value);
  }
  if (entry.shares_body) out.u64(body);
  return bytes;
}

std::optional<Summary> decode_summary(std::string_view bytes) {
  Summary summary;
  auto& [entry, place, body] = summary;
  ByteReader in(bytes);
  const uint8_t flags = in.u8();
  const uint8_t priority = in.u8();
  entry.priority = priority;
  entry.grouped = (flags & kHasGroupPlace) != 0;
  entry.reports_expiry = (flags & kReportsExpiry) != 0;
  entry.shares_body = (flags & kSharesBody) != 0;
  entry.queue = in.u32();
  entry.put_wall_seconds = in.u32();
  in.copy_to(entry.message_id.data(), sizeof(Id));
  if (flags & kHasCorrelationId) in.copy_to(entry.correlation_id.data(), sizeof(Id));
  if (flags & kHasExpiry) entry.expires_wall_ms = in.u64();
  if (entry.grouped) {
    in.copy_to(place.group.data(), sizeof(Id));
    for (int32_t* field : {&place.sequence, &place.offset, &place.flags, &place.length}) *field = in.i32();
  }
  if (flags & kHasPlaceDetail) {
    for (int32_t* field : {&place.header_length, &place.feedback}) *field = in.i32();
  }
  if (entry.shares_body) body = in.u64();
  if (!in.ok() || in.remaining() != 0 || flags > kKnownSummaryFlags || priority > kMaxPriority) {
    return std::nullopt;
  }
  return summary;
}

}  // namespace tenace::core
