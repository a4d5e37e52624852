#include "engine/consume/assembly.h"

#include <algorithm>

namespace tenace::core {

Assembly::Assembly(const Message& first, const GroupPlace& place, size_t limit)
    : first_(first),
      parts_({format_of(first.md()), first.body()}),
      is_report_(first.md().MsgType == MQMT_REPORT),
      limit_(is_report_ ? std::min(limit, kMaxMessageBytes) : limit) {
  const Content data = parts_.data();
  format_ = data.format;
  append(data.data.view(), place);
}

Reason Assembly::add(const Message& segment, const GroupPlace& place) {
  const Content data = MessageParts({format_of(segment.md()), segment.body()}).data();
  // A body that was cut with its headers inside has their format in each descriptor, and them in the first
  // only.
  const bool is_raw = starts_with_header(segment.md()) && data.data.size() == segment.body().size();
  if (!is_raw && data.format.ccsid != format_.ccsid) return MQRC_INCONSISTENT_CCSIDS;
  if (!is_raw && data.format.encoding != format_.encoding) return MQRC_INCONSISTENT_ENCODINGS;
  append(data.data.view(), place);
  return MQRC_NONE;
}

void Assembly::append(std::string_view data, const GroupPlace& place) {
  if (!data.empty()) {
    // What a report left out of the segment before is nulls.
    if (is_report_) length_ = std::max(length_, covered_);
    data_.resize(std::min(length_, limit_));
    data_.append(data.substr(0, limit_ - data_.size()));
    kept_ = data_.size();
    length_ += data.size();
  }
  covered_ += is_report_ ? static_cast<size_t>(std::max(place.length, 0)) : data.size();
  flags_ |= place.flags;
}

void Assembly::skip(const GroupPlace& place) {
  length_ += static_cast<size_t>(place.length);
  covered_ += static_cast<size_t>(place.length);
  flags_ |= place.flags;
}

Message Assembly::finish() {
  parts_.set_data({format_, SharedBytes(std::move(data_))});
  const Content body = parts_.lay_out().joined();
  MQMD md = first_.md();
  set_format(md, body.format);
  md.MsgFlags |= flags_;
  md.OriginalLength = static_cast<int32_t>(std::min<size_t>(covered_, INT32_MAX));
  return {md, first_.persistence(), body.data, first_.put_by()};
}

}  // namespace tenace::core
