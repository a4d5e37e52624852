#include "engine/produce/segmentation.h"

namespace tenace::core {
namespace {

// MQ cuts segments at multiples of this, so that no cut falls inside a character or a number.
constexpr size_t kSegmentAlignment = 16;
constexpr int64_t kMaxSegmentOffset = 999'999'999;

}  // namespace

std::optional<Status> cut_into_segments(const Draft& draft, size_t limit,
                                        const std::function<Status(const Draft&)>& take) {
  if ((draft.md.MsgFlags & MQMF_SEGMENTATION_ALLOWED) == 0 || draft.is_indivisible ||
      limit < kSegmentAlignment) {
    return std::nullopt;
  }
  const Content whole = draft.body();
  MessageParts parts(whole);
  parts.set_data(parts.data());
  LaidOut body = parts.lay_out(false);
  // Headers that leave no room are cut like data. A reader joins them again.
  if (body.headers.size() + kSegmentAlignment > limit || body.data.empty())
    body = {whole.format, {}, whole.data};
  const size_t length = (limit - body.headers.size()) / kSegmentAlignment * kSegmentAlignment;
  if (draft.md.Offset + static_cast<int64_t>(body.data.size()) > kMaxSegmentOffset) {
    return Error{MQRC_OFFSET_ERROR, "the segments would pass the highest Offset, 999999999"};
  }

  const GroupPlace place = place_of(draft.md, draft.headers, draft.data);
  Draft segment = draft;
  segment.shared = nullptr;
  segment.set_body(body);
  for (size_t start = 0; start < body.data.size(); start += length) {
    segment.data = body.data.slice(start, length);
    const bool is_last = start + length >= body.data.size();
    MQMD& md = segment.md;
    md.Offset = draft.md.Offset + static_cast<int32_t>(start);
    md.OriginalLength = static_cast<int32_t>(segment.data.size());
    // A report can stand for more than it holds.
    if (is_last && md.MsgType == MQMT_REPORT) {
      md.OriginalLength = std::max(md.OriginalLength, draft.md.OriginalLength - static_cast<int32_t>(start));
    }
    md.MsgFlags = (draft.md.MsgFlags & ~MQMF_LAST_SEGMENT) | MQMF_SEGMENT;
    if (is_last && place.ends_message()) md.MsgFlags |= MQMF_LAST_SEGMENT;
    if (Status taken = take(segment); !taken.ok()) return taken;
  }
  return Status();
}

}  // namespace tenace::core
