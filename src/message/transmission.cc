#include "message/transmission.h"

#include "base/text.h"

namespace tenace {
namespace {

int32_t encoding_of(ByteOrder order) {
  return order == ByteOrder::kLittle ? MQENC_NATIVE
                                     : MQENC_INTEGER_NORMAL | MQENC_DECIMAL_NORMAL | MQENC_FLOAT_IEEE_NORMAL;
}

void write_extension(ByteWriter& out, const MQMD& md) {
  out.bytes(MQMDE_STRUC_ID);
  out.i32(MQMDE_VERSION_2);
  out.i32(MQMDE_LENGTH_2);
  out.i32(md.Encoding);
  out.i32(md.CodedCharSetId);
  out.bytes(bytes_of(md.Format));
  out.i32(MQMDEF_NONE);
  out.bytes(bytes_of(md.GroupId));
  for (const MQLONG value : {md.MsgSeqNumber, md.Offset, md.MsgFlags, md.OriginalLength}) out.i32(value);
}

}  // namespace

size_t absorb_extension(std::string_view data, MQMD& md) {
  ByteReader in(data, byte_order_of(md.Encoding));
  if (bytes_of(md.Format) != MQFMT_MD_EXTENSION || data.size() < MQMDE_LENGTH_2 ||
      in.bytes(4) != MQMDE_STRUC_ID || in.i32() != MQMDE_VERSION_2 || in.i32() != MQMDE_LENGTH_2) {
    return 0;
  }
  md.Encoding = in.i32();
  md.CodedCharSetId = in.i32();
  in.copy_to(md.Format, sizeof md.Format);
  in.skip(4);
  in.copy_to(md.GroupId, sizeof md.GroupId);
  for (MQLONG* field : {&md.MsgSeqNumber, &md.Offset, &md.MsgFlags, &md.OriginalLength}) *field = in.i32();
  return in.position();
}

std::string split_off_extension(MQMD& md, ByteOrder order) {
  std::string extension;
  ByteWriter out(extension, order);
  write_extension(out, md);
  set_field(md.Format, MQFMT_MD_EXTENSION);
  md.Encoding = encoding_of(order);
  return extension;
}

std::string encode_transmission(const Transmission& transmission, ByteOrder order) {
  std::string bytes;
  bytes.reserve(sizeof(MQXQH) + sizeof(MQMDE) + transmission.body.size());
  ByteWriter out(bytes, order);
  out.bytes(MQXQH_STRUC_ID);
  out.i32(MQXQH_VERSION_1);
  out.padded(transmission.queue, MQ_Q_NAME_LENGTH);
  out.padded(transmission.queue_manager, MQ_Q_MGR_NAME_LENGTH);
  MQMD embedded = transmission.md;
  const std::string extension = needs_version_2(embedded) ? split_off_extension(embedded, order) : "";
  write_descriptor(out, embedded, MQMD_VERSION_1);
  out.bytes(extension);
  out.bytes(transmission.body.view());
  return bytes;
}

Result<Transmission> decode_transmission(const SharedBytes& bytes) {
  const bool is_big_endian = bytes.size() >= 8 && bytes.view()[4] == 0;
  ByteReader in(bytes.view(), is_big_endian ? ByteOrder::kBig : ByteOrder::kLittle);
  const Error malformed{MQRC_XQH_ERROR, "the message does not start with a whole, valid MQXQH"};
  if (in.bytes(4) != MQXQH_STRUC_ID || in.i32() != MQXQH_VERSION_1) return malformed;
  Transmission transmission;
  transmission.queue = in.padded(MQ_Q_NAME_LENGTH);
  transmission.queue_manager = in.padded(MQ_Q_MGR_NAME_LENGTH);
  if (!read_descriptor(in, transmission.md).ok() || transmission.md.Version != MQMD_VERSION_1)
    return malformed;
  transmission.md.Version = MQMD_VERSION_2;
  const SharedBytes data = bytes.slice(in.position());
  transmission.body = data.slice(absorb_extension(data.view(), transmission.md));
  return transmission;
}

}  // namespace tenace
