// What the queue manager reads inside a message. An input is an MQMD and then the message's data.
#include "base/text.h"
#include "fuzz/targets.h"
#include "message/convert.h"
#include "message/dead_letter.h"
#include "message/header_chain.h"
#include "message/message.h"
#include "message/report.h"
#include "message/transmission.h"

namespace tenace::fuzz {
namespace {

std::string with_descriptor(const MQMD& md, std::string_view body) {
  std::string bytes;
  ByteWriter out(bytes);
  write_descriptor(out, md, MQMD_VERSION_2);
  out.bytes(body);
  return bytes;
}

void read_content(const Content& content) {
  constexpr int32_t kEbcdic = 500, kBigEndian = 273;
  (void)convert_content(content, {});
  (void)convert_content(content, {kEbcdic, kBigEndian});
  (void)read_properties(content);
  (void)check_headers(content);
  const MessageParts parts(content);
  TENACE_CHECK(MessageParts(parts.lay_out(false).joined()).data().data.view() == parts.data().data.view());
  if (const auto split = split_properties(content); split.ok()) {
    (void)read_properties(add_properties(split->rest, split->properties));
  }
}

std::string with_folders(MQMD md, const std::vector<std::string>& folders) {
  const std::string header = write_rfh2(folders, format_of(md), MQENC_NATIVE);
  set_format(md, {"MQHRF2", MQENC_NATIVE, kUtf8Ccsid});
  return with_descriptor(md, header + "transfer");
}

SharedBytes stored_form(const Message& message) {
  return Message::encode(message.md(), message.persistence(), message.put_by(), {}, message.body().view());
}

}  // namespace

void fuzz_headers(std::string_view input) {
  ByteReader in(input);
  MQMD md{};
  if (!read_descriptor(in, md).ok()) return;
  const SharedBytes body{std::string(in.rest())};

  TENACE_CHECK(headers_length(format_of(md), body.view()) <= body.size());
  if (const auto sent = decode_transmission(body); sent.ok()) {
    TENACE_CHECK(decode_transmission(SharedBytes(encode_transmission(*sent))).ok());
  }
  if (const auto dead = unwrap_dead_letter(md, body); dead.ok()) {
    const WrappedDeadLetter wrapped = wrap_dead_letter(dead->letter, 0);
    const auto again = unwrap_dead_letter(wrapped.md, wrapped.body);
    TENACE_CHECK(again.ok() && again->letter.body.view() == dead->letter.body.view());
  }
  if (const auto stored = Message::decode(body); stored.ok()) {
    TENACE_CHECK(Message::decode(stored_form(*stored)).ok());
  }
  for (const int32_t feedback : {MQFB_COA, MQFB_COD, MQFB_EXPIRATION, MQRC_Q_FULL})
    make_report(md, body, feedback);
  read_content({format_of(md), body});
  TENACE_CHECK(is_utf8(printable(body.view())));
}

std::vector<std::string> headers_seeds() {
  MQMD text = default_descriptor();
  set_format(text, {"MQSTR", MQENC_NATIVE, 500});
  text.Report = MQRO_COA_WITH_DATA | MQRO_EXCEPTION_WITH_FULL_DATA;
  text.MsgFlags = MQMF_MSG_IN_GROUP;
  MQMD transmission = text;
  set_format(transmission, {"MQXMIT", MQENC_NATIVE, kUtf8Ccsid});
  const SharedBytes body("transfer");
  const WrappedDeadLetter dead = wrap_dead_letter({.reason = MQRC_Q_FULL, .md = text, .body = body}, 0);
  return {with_descriptor(text, body.view()),
          with_folders(text,
                       {"<mcd><Msd>jms_text</Msd></mcd>", "<psc><Command>Publish</Command></psc>",
                        "<usr><a dt='i4'>1</a><b dt=\"r8\">1.5</b><c xsi:nil='true'/><d>&lt;&#x41;</d></usr>",
                        "<own content='properties'><g><e dt='bin.hex' support='required'>00</e></g></own>"}),
          with_descriptor(dead.md, dead.body.view()),
          with_descriptor(transmission, encode_transmission({"Q", "QM2", dead.md, dead.body})),
          with_descriptor(transmission, encode_transmission({"Q", "QM2", text, body}, ByteOrder::kBig)),
          with_descriptor(text, stored_form(Message(text, {Persistence::kPersistent}, body, "user")).view())};
}

}  // namespace tenace::fuzz
