#include "message/descriptor.h"

#include <cstring>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/text.h"

namespace tenace {
namespace {

void swap_descriptor_integers(MQMD& md) {
  for (MQLONG* field : {&md.Version, &md.Report, &md.MsgType, &md.Expiry, &md.Feedback, &md.Encoding,
                        &md.CodedCharSetId, &md.Priority, &md.Persistence, &md.BackoutCount, &md.PutApplType,
                        &md.MsgSeqNumber, &md.Offset, &md.MsgFlags, &md.OriginalLength}) {
    *field = static_cast<MQLONG>(__builtin_bswap32(static_cast<uint32_t>(*field)));
  }
}

}  // namespace

MQMD default_descriptor() {
  MQMD md = {MQMD_DEFAULT};
  md.Version = MQMD_VERSION_2;
  return md;
}

void write_descriptor(ByteWriter& out, const MQMD& md, int32_t version) {
  MQMD copy = md;
  copy.Version = version;
  if (out.order() == ByteOrder::kBig) swap_descriptor_integers(copy);
  out.bytes(bytes_of(copy).substr(0, descriptor_length(version)));
}

Status read_descriptor(ByteReader& in, MQMD& md) {
  ByteReader start = in;
  const bool is_descriptor = start.bytes(4) == MQMD_STRUC_ID;
  const int32_t version = start.i32();
  if (!is_descriptor || version < MQMD_VERSION_1 || version > MQMD_VERSION_2) {
    return Error{MQRC_MD_ERROR, "the message descriptor has a wrong StrucId or Version"};
  }
  in.copy_to(&md, descriptor_length(version));
  if (in.order() == ByteOrder::kBig) swap_descriptor_integers(md);
  if (version == MQMD_VERSION_1) {
    static constexpr MQMD kDefaults = {MQMD_DEFAULT};
    bytes_of(kDefaults).copy(reinterpret_cast<char*>(&md) + MQMD_LENGTH_1, sizeof md, MQMD_LENGTH_1);
  }
  if (!in.ok()) return Error{MQRC_MD_ERROR, "the message descriptor is cut short"};
  return {};
}

bool needs_version_2(const MQMD& md) { return md.OriginalLength != MQOL_UNDEFINED || needs_extension(md); }

bool needs_extension(const MQMD& md) {
  return !all_zero(bytes_of(md.GroupId)) || md.MsgSeqNumber != 1 || md.Offset != 0 ||
         md.MsgFlags != MQMF_NONE;
}

ByteOrder byte_order_of(int32_t encoding) {
  return (encoding & MQENC_INTEGER_MASK) == MQENC_INTEGER_NORMAL ? ByteOrder::kBig : ByteOrder::kLittle;
}

void stamp_time(char (&date)[8], char (&time)[8], int64_t wall_ms) {
  // Formatting is slow beside the rest of a put, and the text changes once a second.
  thread_local int64_t cached_second = -1;
  thread_local char cached[14];
  if (wall_ms / 1000 != cached_second) {
    cached_second = wall_ms / 1000;
    set_field(cached, format_utc(wall_ms, "%Y%m%d%H%M%S"));
  }
  std::memcpy(date, cached, 8);
  std::memcpy(time, cached + 8, 6);
  time[6] = static_cast<char>('0' + wall_ms / 100 % 10);
  time[7] = static_cast<char>('0' + wall_ms / 10 % 10);
}

}  // namespace tenace
