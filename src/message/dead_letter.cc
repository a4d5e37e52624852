#include "message/dead_letter.h"

#include "base/text.h"
#include "message/charset.h"

namespace tenace {
namespace {

constexpr int32_t kDeadLetterHeaderCcsid = 1208;

}  // namespace

WrappedDeadLetter wrap_dead_letter(const DeadLetter& letter, int64_t wall_ms) {
  MQDLH header = {MQDLH_DEFAULT};
  header.Reason = letter.reason;
  set_field(header.DestQName, letter.queue);
  set_field(header.DestQMgrName, letter.queue_manager);
  header.Encoding = letter.md.Encoding;
  header.CodedCharSetId = letter.md.CodedCharSetId;
  set_field(header.Format, bytes_of(letter.md.Format));
  header.PutApplType = letter.application_type;
  set_field(header.PutApplName, letter.application);
  stamp_time(header.PutDate, header.PutTime, wall_ms);

  std::string bytes;
  bytes.reserve(sizeof header + letter.body.size());
  bytes.append(bytes_of(header)).append(letter.body.view());

  MQMD md = letter.md;
  set_field(md.Format, MQFMT_DEAD_LETTER_HEADER);
  md.Encoding = MQENC_NATIVE;
  md.CodedCharSetId = kDeadLetterHeaderCcsid;
  return {md, SharedBytes(std::move(bytes))};
}

Result<UnwrappedDeadLetter> unwrap_dead_letter(const MQMD& md, const SharedBytes& body) {
  ByteReader in(body.view(), byte_order_of(md.Encoding));
  const auto text = [&](size_t width) { return header_text(in.bytes(width), md.CodedCharSetId); };
  if (bytes_of(md.Format) != MQFMT_DEAD_LETTER_HEADER || body.size() < sizeof(MQDLH) ||
      text(4) != unpadded(MQDLH_STRUC_ID) || in.i32() != MQDLH_VERSION_1) {
    return Error{MQRC_DLH_ERROR, "the message does not start with a whole, valid MQDLH"};
  }
  UnwrappedDeadLetter unwrapped;
  DeadLetter& letter = unwrapped.letter;
  letter.md = md;
  letter.reason = in.i32();
  letter.queue = text(MQ_Q_NAME_LENGTH);
  letter.queue_manager = text(MQ_Q_MGR_NAME_LENGTH);
  letter.md.Encoding = in.i32();
  if (const int32_t ccsid = in.i32(); ccsid != MQCCSI_INHERIT) letter.md.CodedCharSetId = ccsid;
  set_field(letter.md.Format, text(MQ_FORMAT_LENGTH));
  letter.application_type = in.i32();
  letter.application = text(MQ_PUT_APPL_NAME_LENGTH);
  unwrapped.date = text(MQ_PUT_DATE_LENGTH);
  unwrapped.time = text(MQ_PUT_TIME_LENGTH);
  letter.body = body.slice(in.position());
  return unwrapped;
}

}  // namespace tenace
