#include "web/rest/message_view.h"

#include <fmt/core.h>

#include "auth/recorded_principal.h"
#include "base/reason.h"
#include "base/text.h"
#include "engine/status.h"
#include "message/charset.h"
#include "web/limits.h"
#include "web/rest/translation.h"

namespace tenace::web {
namespace {

constexpr size_t kPreviewBytes = 200;

std::string iso_put_time(const MQMD& md) {
  const std::string_view date = field_text(md.PutDate), time = field_text(md.PutTime);
  if (date.size() != sizeof md.PutDate || time.size() != sizeof md.PutTime) return "";
  return fmt::format("{}-{}-{}T{}:{}:{}.{}0Z", date.substr(0, 4), date.substr(4, 2), date.substr(6),
                     time.substr(0, 2), time.substr(2, 2), time.substr(4, 2), time.substr(6));
}

template <size_t Width>
std::string hex_unless_zero(const MQBYTE (&bytes)[Width]) {
  return all_zero(bytes_of(bytes)) ? "" : to_lower(to_hex(bytes_of(bytes)));
}

Json descriptor_json(const MQMD& md) {
  return Json::object({{"MsgId", hex_unless_zero(md.MsgId)},
                       {"CorrelId", hex_unless_zero(md.CorrelId)},
                       {"MsgType", md.MsgType},
                       {"Persistence", md.Persistence},
                       {"Priority", md.Priority},
                       {"Expiry", md.Expiry},
                       {"BackoutCount", md.BackoutCount},
                       {"Format", field_text(md.Format)},
                       {"CodedCharSetId", md.CodedCharSetId},
                       {"Encoding", md.Encoding},
                       {"Report", md.Report},
                       {"Feedback", md.Feedback},
                       {"ReplyToQ", field_text(md.ReplyToQ)},
                       {"ReplyToQMgr", field_text(md.ReplyToQMgr)},
                       {"UserIdentifier", field_text(md.UserIdentifier)},
                       {"AccountingToken", hex_unless_zero(md.AccountingToken)},
                       {"ApplIdentityData", field_text(md.ApplIdentityData)},
                       {"PutApplType", md.PutApplType},
                       {"PutApplName", field_text(md.PutApplName)},
                       {"PutDate", field_text(md.PutDate)},
                       {"PutTime", field_text(md.PutTime)},
                       {"ApplOriginData", field_text(md.ApplOriginData)},
                       {"GroupId", hex_unless_zero(md.GroupId)},
                       {"MsgSeqNumber", md.MsgSeqNumber},
                       {"Offset", md.Offset},
                       {"MsgFlags", md.MsgFlags},
                       {"OriginalLength", md.OriginalLength}});
}

void add_wrapping(Json& json, const MessageView& view) {
  if (view.delayed) json.set("delayed", view.delayed->to_json());
  if (const auto& letter = view.dead_letter) {
    json.set("dead_letter", dead_letter_reason_json(letter->reason)
                                .set("queue", letter->queue)
                                .set("qmgr", letter->queue_manager)
                                .set("application", letter->application));
  }
  if (const auto& sent = view.transmission)
    json.set("destination", Json::object({{"queue", sent->queue}, {"qmgr", sent->queue_manager}}));
}

}  // namespace

MessageView::MessageView(std::string_view queue, const Message& message) {
  const auto waiting = queue == kDelayQueue ? core::DelayedMessage::unwrap(message) : std::nullopt;
  const std::string_view format = bytes_of(message.md().Format);
  if (waiting) {
    delayed = core::DelayLabel::read(message.md(), message.body().view());
    content = unpack(waiting->draft.md, waiting->draft.data);
    return;
  }
  if (format == MQFMT_DEAD_LETTER_HEADER) {
    if (auto dead = unwrap_dead_letter(message.md(), message.body()); dead.ok())
      dead_letter = std::move(dead->letter);
  } else if (format == MQFMT_XMIT_Q_HEADER) {
    if (auto sent = decode_transmission(message.body()); sent.ok()) transmission = std::move(*sent);
  }
  content = dead_letter    ? unpack(dead_letter->md, dead_letter->body)
            : transmission ? unpack(transmission->md, transmission->body)
                           : unpack(message.md(), message.body());
}

std::optional<std::string> readable_text(const Content& data) { return text_of({{}, data}); }

std::string readable_value(const Property& property) {
  if (property.type != MQTYPE_BOOLEAN) return property_text(property);
  return property_integer(property) != 0 ? "true" : "false";
}

Json dead_letter_reason_json(Reason reason) {
  return Json::object(
      {{"reason", reason}, {"reason_name", reason_name(reason)}, {"why", explain_dead_letter(reason)}});
}

std::string id_text(const MQBYTE24& id) { return hex_unless_zero(id); }

Json message_json(std::string_view queue, const GetReply& got, bool in_full) {
  const Message& message = *got.message;
  const MQMD& md = message.md();
  Json json = Json::object({{"token", std::to_string(got.token)},
                            {"id", id_text(md.MsgId)},
                            {"persistent", message.persistence().persistent()},
                            {"why", describe_source(message.persistence())},
                            {"put_time", iso_put_time(md)},
                            {"put_by", recorded_principal(message.put_by()).user},
                            {"application", field_text(md.PutApplName)},
                            {"priority", md.Priority},
                            {"in_group", (md.MsgFlags & MQMF_MSG_IN_GROUP) != 0},
                            {"segment", (md.MsgFlags & MQMF_SEGMENT) != 0}});
  const MessageView view(queue, message);
  add_wrapping(json, view);
  const Content& whole = view.content.rest;
  const Content shown{whole.format, whole.data.slice(0, in_full ? kMaxShownBodyBytes : kPreviewBytes)};
  json.set("format", whole.format.name)
      .set("ccsid", whole.format.ccsid)
      .set("length", whole.data.size())
      .set("cut", shown.data.size() < whole.data.size());
  const std::optional<std::string> text = readable_text(shown);
  if (text) json.set("text", *text);
  if (!text || in_full) json.set("hex", to_lower(to_hex(shown.data.view())));
  if (!in_full) return json;
  const int32_t page = is_ebcdic(whole.format.ccsid) ? whole.format.ccsid : kUsualEbcdicCcsid;
  if (const auto as_ebcdic = convert_text(shown.data.view(), {page}, {}); as_ebcdic.ok())
    json.set("ebcdic", *as_ebcdic);
  Json properties = Json::array();
  for (const Property& property : view.content.properties)
    properties.push(Json::object({{"name", property.name}, {"value", readable_value(property)}}));
  return json.set("descriptor", descriptor_json(md)).set("properties", std::move(properties));
}

}  // namespace tenace::web
