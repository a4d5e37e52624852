#include "message/header_chain.h"

#include <cstddef>

#include "base/text.h"
#include "message/charset.h"

namespace tenace {
namespace {

struct HeaderShape {
  size_t fixed_length;  // 0 if StrucLength gives it.
  size_t encoding_at;   // CodedCharSetId and Format follow.
};

std::optional<HeaderShape> shape_of(std::string_view format) {
  if (format == unpadded(MQFMT_DEAD_LETTER_HEADER))
    return HeaderShape{sizeof(MQDLH), offsetof(MQDLH, Encoding)};
  if (format == unpadded(MQFMT_XMIT_Q_HEADER)) {
    return HeaderShape{sizeof(MQXQH), offsetof(MQXQH, MsgDesc) + offsetof(MQMD1, Encoding)};
  }
  // Every format that starts with "MQH" shares the layout of an MQRFH's first fields.
  if (format.starts_with("MQH")) return HeaderShape{0, offsetof(MQRFH, Encoding)};
  return std::nullopt;
}

}  // namespace

DataFormat format_of(const MQMD& md) {
  return {std::string(field_text(md.Format)), md.Encoding, md.CodedCharSetId};
}

void set_format(MQMD& md, const DataFormat& format) {
  set_field(md.Format, format.name);
  md.Encoding = format.encoding;
  md.CodedCharSetId = format.ccsid;
}

std::optional<ChainedHeader> first_header(const DataFormat& format, std::string_view data) {
  const std::optional<HeaderShape> shape = shape_of(format.name);
  if (!shape) return std::nullopt;
  ByteReader in(data, byte_order_of(format.encoding));
  in.skip(8);
  const size_t length = shape->fixed_length != 0 ? shape->fixed_length : in.u32();
  in.skip(shape->encoding_at - in.position());
  DataFormat next;
  next.encoding = in.i32();
  next.ccsid = in.i32();
  next.name = header_text(in.bytes(MQ_FORMAT_LENGTH), format.ccsid);
  if (!in.ok() || length < in.position() || length > data.size()) return std::nullopt;
  if (next.ccsid == MQCCSI_INHERIT || next.ccsid == MQCCSI_Q_MGR) next.ccsid = format.ccsid;
  return ChainedHeader{length, std::move(next)};
}

size_t link_offset(const DataFormat& format) {
  const std::optional<HeaderShape> shape = shape_of(format.name);
  TENACE_CHECK(shape.has_value());
  return shape->encoding_at;
}

size_t headers_length(DataFormat format, std::string_view data) {
  size_t length = 0;
  while (std::optional<ChainedHeader> header = first_header(format, data.substr(length))) {
    length += header->length;
    format = std::move(header->next);
  }
  return length;
}

}  // namespace tenace
