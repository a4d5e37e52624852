// Messages in full, and the retry of dead letters: what the console shows and IBM's API cannot.
#include <algorithm>

#include <fmt/core.h>

#include "admin/dead_letters.h"
#include "auth/recorded_principal.h"
#include "base/reason.h"
#include "base/text.h"
#include "engine/events/delayed_message.h"
#include "message/dead_letter.h"
#include "message/transmission.h"
#include "web/handlers.h"
#include "web/limits.h"
#include "web/rest/browsing.h"
#include "web/rest/translation.h"

namespace tenace::web {
namespace {

constexpr int64_t kDefaultPageLength = 50;
constexpr int64_t kMaxPageLength = 500;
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

Json dead_letter_json(const DeadLetter& letter) {
  return Json::object({{"reason", letter.reason},
                       {"reason_name", reason_name(letter.reason)},
                       {"why", explain_dead_letter(letter.reason)},
                       {"queue", letter.queue},
                       {"qmgr", letter.queue_manager},
                       {"application", letter.application}});
}

// The data is the application's own: what follows an MQDLH, an MQXQH or a delay's label, and the properties.
Json message_json(std::string_view queue, const GetReply& got, bool in_full) {
  const Message& message = *got.message;
  Json json = Json::object({{"token", std::to_string(got.token)},
                            {"persistent", message.persistence().persistent()},
                            {"why", describe_source(message.persistence())},
                            {"put_time", iso_put_time(message.md())},
                            {"put_by", recorded_principal(message.put_by()).user},
                            {"application", field_text(message.md().PutApplName)},
                            {"priority", message.md().Priority}});
  SplitContent content = unpack(message.md(), message.body());
  const auto delayed = queue == kDelayQueue ? core::DelayedMessage::unwrap(message) : std::nullopt;
  if (const auto label =
          delayed ? core::DelayLabel::read(message.md(), message.body().view()) : std::nullopt) {
    json.set("delayed", label->to_json());
    content = unpack(delayed->draft.md, delayed->draft.data);
  } else if (const auto dead = unwrap_dead_letter(message.md(), message.body()); dead.ok()) {
    json.set("dead_letter", dead_letter_json(dead->letter));
    content = unpack(dead->letter.md, dead->letter.body);
  } else if (const auto sent = decode_transmission(message.body());
             sent.ok() && content.rest.format.name == "MQXMIT") {
    json.set("destination", Json::object({{"queue", sent->queue}, {"qmgr", sent->queue_manager}}));
    content = unpack(sent->md, sent->body);
  }
  const size_t length = content.rest.data.size();
  content.rest.data = content.rest.data.slice(0, in_full ? kMaxShownBodyBytes : kPreviewBytes);
  json.set("format", content.rest.format.name)
      .set("length", length)
      .set("cut", content.rest.data.size() < length);
  const std::optional<std::string> text = text_of(content);
  text ? json.set("text", *text) : json.set("hex", to_lower(to_hex(content.rest.data.view())));
  if (!in_full) return json;
  Json properties = Json::array();
  for (const Property& property : content.properties) {
    properties.push(Json::object({{"name", property.name}, {"value", property_text(property)}}));
  }
  return json.set("descriptor", descriptor_json(message.md())).set("properties", std::move(properties));
}

Result<uint64_t> parse_token(const std::string& text) {
  const int64_t token = parse_integer(text).value_or(0);
  if (token <= 0) return bad_request("'" + text + "' is not a message's token.");
  return static_cast<uint64_t>(token);
}

Result<GetRequest> browse_by_token(const std::string& text) {
  TENACE_ASSIGN(const uint64_t token, parse_token(text));
  return GetRequest{.options = MQGMO_BROWSE_FIRST, .match_options = MQMO_MATCH_MSG_TOKEN, .token = token};
}

// `then` runs only if the message is there.
void fetch_message(const CallPtr& call, HandleId handle, const GetRequest& get,
                   std::function<void(const GetReply&)> then) {
  call->engine().get(call->connection(), handle, get, [call, then = std::move(then)](const GetReply& got) {
    if (got.outcome.reason == MQRC_NO_MSG_AVAILABLE) {
      return call->fail({MQRC_NO_MSG_AVAILABLE, "The message is no longer on " + call->name + "."});
    }
    if (!call->failed(got.outcome)) then(got);
  });
}

}  // namespace

Status inspect_queue(const CallPtr& call) {
  TENACE_ASSIGN(const size_t limit, call->number("limit", kDefaultPageLength, 1, kMaxPageLength));
  const auto list = [call, limit](HandleId handle) {
    browse_all(call, {handle,
                      {},
                      limit,
                      false,
                      [queue = call->name](const GetReply& got) { return message_json(queue, got, false); },
                      [call](Json items) {
                        call->reply(json_response(Json::object({{"messages", std::move(items)}})));
                      }});
  };
  const std::string* after = call->request().parameter("after");
  if (after == nullptr) return call->open_queue(MQOO_BROWSE, "", list);
  TENACE_ASSIGN(const GetRequest get, browse_by_token(*after));
  return call->open_queue(MQOO_BROWSE, "", [call, get, list](HandleId handle) {
    fetch_message(call, handle, get, [list, handle](const GetReply&) { list(handle); });
  });
}

Status inspect_message(const CallPtr& call) {
  TENACE_ASSIGN(const GetRequest get, browse_by_token(call->token));
  return call->open_queue(MQOO_BROWSE, "", [call, get](HandleId handle) {
    fetch_message(call, handle, get, [call](const GetReply& got) {
      call->reply(json_response(message_json(call->name, got, true)));
    });
  });
}

Status retry_dead_letter(const CallPtr& call) {
  TENACE_ASSIGN(const uint64_t token, parse_token(call->token));
  admin::retry_dead_letter(
      call->manager(), call->principal, call->name, token, {call->request().parameter_or_empty("to")},
      [call](const Status& moved) { moved.ok() ? call->reply({.status = 204}) : call->fail(moved.error()); });
  return {};
}

}  // namespace tenace::web
