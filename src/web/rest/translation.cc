#include "web/rest/translation.h"

#include <algorithm>

#include "base/text.h"
#include "message/charset.h"
#include "web/http/failure.h"
#include "web/rest/user_properties.h"

namespace tenace::web {
namespace {

constexpr int kVersionWithProperties = 3;
constexpr std::string_view kIdPrefix = "ID:";
constexpr size_t kMaxCorrelationTextBytes = 256;
constexpr int32_t kJmsDefaultPriority = 4;
constexpr int64_t kMaxExpiryMs = 99'999'999'900;
constexpr std::string_view kTextTypes[] = {"text/plain", "text/html", "text/xml", "application/json",
                                           "application/xml"};
constexpr char kJmsBodyKind[] = "mcd.Msd";
constexpr char kJmsCorrelationId[] = "JMSCorrelationID";

Status read_id(std::string_view what, std::string_view text, MQBYTE24& id) {
  if (text.starts_with(kIdPrefix)) text.remove_prefix(kIdPrefix.size());
  const std::optional<std::string> bytes = from_hex(text);
  if (!bytes || bytes->size() != sizeof id) {
    return bad_request(std::string(what) + " must be 48 hexadecimal digits, after ID: in version 3.");
  }
  std::ranges::copy(*bytes, id);
  return {};
}

// Returns whether it is the application's own text, of which the descriptor holds the start, as with JMS.
Result<bool> read_correlation_id(std::string_view text, int version, MQBYTE24& id) {
  if (version < kVersionWithProperties || text.starts_with(kIdPrefix)) {
    TENACE_TRY(read_id("A correlation id", text, id));
    return false;
  }
  if (trim(text).empty() || text.size() > kMaxCorrelationTextBytes || !is_utf8(text)) {
    return bad_request("A correlation id must be 1 to 256 bytes of text, or ID: and 48 hexadecimal digits.");
  }
  std::ranges::copy(text.substr(0, sizeof id), id);
  return true;
}

Status read_persistence(const std::string* text, PutRequest& put) {
  const std::string word = text != nullptr ? to_lower(*text) : "nonpersistent";
  put.persistence_unstated = text == nullptr;
  if (word != "persistent" && word != "nonpersistent" && word != "asdestination") {
    return bad_request("ibm-mq-md-persistence must be persistent, nonPersistent or asDestination.");
  }
  put.md.Persistence = word == "persistent"      ? MQPER_PERSISTENT
                       : word == "nonpersistent" ? MQPER_NOT_PERSISTENT
                                                 : MQPER_PERSISTENCE_AS_Q_DEF;
  return {};
}

Status read_expiry(const std::string* text, MQMD& md) {
  if (text == nullptr || to_lower(*text) == "unlimited") return {};
  const int64_t ms = parse_integer(*text).value_or(-1);
  if (ms < 0 || ms > kMaxExpiryMs)
    return bad_request("ibm-mq-md-expiry must be unlimited, or 0 to 99999999900 milliseconds.");
  if (ms > 0) md.Expiry = static_cast<int32_t>((ms + 99) / 100);  // As in JMS, 0 means never.
  return {};
}

Status read_priority(const std::string* text, int version, MQMD& md) {
  if (version < kVersionWithProperties) md.Priority = kJmsDefaultPriority;
  if (text == nullptr || to_lower(*text) == "asdestination") return {};
  if (text->size() != 1 || !parse_integer(*text))
    return bad_request("ibm-mq-md-priority must be asDestination, or 0 to 9.");
  md.Priority = text->front() - '0';
  return {};
}

Status read_reply_to(const std::string* text, MQMD& md) {
  if (text == nullptr) return {};
  const std::vector<std::string_view> names = split(*text, '@');
  if (names.size() > 2 || !is_object_name(names.front()) || !is_object_name(names.back())) {
    return bad_request("ibm-mq-md-replyTo must be QUEUE or QUEUE@QMGR.");
  }
  md.MsgType = MQMT_REQUEST;
  set_field(md.ReplyToQ, names.front());
  if (names.size() == 2) set_field(md.ReplyToQMgr, names.back());
  return {};
}

Result<DataFormat> body_format(const HttpRequest& request) {
  const std::string type = request.media_type();
  if (type == kBinaryType) return DataFormat{};
  if (std::ranges::count(kTextTypes, type) == 0 ||
      (!request.charset().empty() && request.charset() != "utf-8")) {
    return Error{
        kWrongMediaType,
        "Content-Type must be text/plain, text/html, text/xml, application/json or application/xml, in "
        "UTF-8, or application/octet-stream."};
  }
  if (!is_utf8(request.body))
    return bad_request("The body is not UTF-8. Send bytes as application/octet-stream.");
  return DataFormat{.name = "MQSTR", .ccsid = kUtf8Ccsid};
}

std::optional<std::string> correlation_text(const MQMD& md, const Properties& properties, int version) {
  const Property* own = find_property(properties, kJmsCorrelationId);
  if (own != nullptr && version >= kVersionWithProperties) return property_text(*own);
  return all_zero(bytes_of(md.CorrelId)) ? std::nullopt : std::optional(format_id(md.CorrelId, version));
}

void add_descriptor_headers(HttpResponse& response, const MQMD& md, const Properties& properties,
                            int version) {
  response.with("ibm-mq-md-messageId", format_id(md.MsgId, version))
      .with("ibm-mq-md-persistence", md.Persistence == MQPER_PERSISTENT ? "persistent" : "nonPersistent")
      .with("ibm-mq-md-expiry",
            md.Expiry == MQEI_UNLIMITED ? "unlimited" : std::to_string(int64_t{md.Expiry} * 100));
  if (const auto id = correlation_text(md, properties, version))
    response.with("ibm-mq-md-correlationId", *id);
  if (const std::string queue(field_text(md.ReplyToQ)); !queue.empty()) {
    response.with("ibm-mq-md-replyTo", queue + "@" + std::string(field_text(md.ReplyToQMgr)));
  }
  if (version < kVersionWithProperties) return;
  response.with("ibm-mq-md-priority", std::to_string(md.Priority));
  if (std::string header = format_user_properties(properties); !header.empty())
    response.with("ibm-mq-usr", std::move(header));
}

}  // namespace

Result<PutRequest> put_request_from(HttpRequest& request, int version) {
  PutRequest put{.options = MQPMO_NO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING};
  TENACE_ASSIGN(const DataFormat format, body_format(request));
  TENACE_TRY(read_persistence(request.header("ibm-mq-md-persistence"), put));
  TENACE_TRY(read_expiry(request.header("ibm-mq-md-expiry"), put.md));
  TENACE_TRY(read_priority(request.header("ibm-mq-md-priority"), version, put.md));
  TENACE_TRY(read_reply_to(request.header("ibm-mq-md-replyto"), put.md));
  Properties properties;
  if (const std::string* id = request.header("ibm-mq-md-correlationid")) {
    TENACE_ASSIGN(const bool is_text, read_correlation_id(*id, version, put.md.CorrelId));
    if (is_text) properties.push_back({kJmsCorrelationId, MQTYPE_STRING, *id});
  }
  for (const auto& [name, value] : request.headers) {
    if (name == "ibm-mq-usr") TENACE_TRY(parse_user_properties(value, properties));
  }
  if (!properties.empty()) {
    properties.insert(properties.begin(),
                      {kJmsBodyKind, MQTYPE_STRING, format.name.empty() ? "jms_bytes" : "jms_text"});
  }
  const Content content = add_properties({format, SharedBytes(std::move(request.body))}, properties);
  set_format(put.md, content.format);
  put.body = content.data;
  return put;
}

Result<Search> search_from(const HttpRequest& request, int version) {
  Search search;
  if (const std::string* id = request.parameter("messageId"))
    TENACE_TRY(read_id("messageId", *id, search.get.md.MsgId));
  if (const std::string* id = request.parameter("correlationId")) {
    TENACE_ASSIGN(const bool is_text, read_correlation_id(*id, version, search.get.md.CorrelId));
    if (is_text && id->size() >= sizeof(MQBYTE24)) {
      search.selection = std::string(kJmsCorrelationId) + " = '";
      for (const char c : *id) search.selection.append(c == '\'' ? 2 : 1, c);
      search.selection += '\'';
    }
  }
  return search;
}

SplitContent unpack(const MQMD& md, const SharedBytes& body) {
  const Content whole{format_of(md), body};
  Result<SplitContent> parts = split_properties(whole);
  return parts.ok() ? std::move(*parts) : SplitContent{{}, whole};
}

std::optional<std::string> text_of(const SplitContent& content) {
  const DataFormat& format = content.rest.format;
  const Property* kind = find_property(content.properties, kJmsBodyKind);
  if (kind != nullptr && kind->value == "jms_none" && content.rest.data.empty()) return "";
  if (format.name != "MQSTR" || (kind != nullptr && kind->value != "jms_text")) return std::nullopt;
  Result<std::string> text = convert_text(content.rest.data.view(), {format.ccsid, format.encoding}, {});
  return text.ok() ? std::optional(std::move(*text)) : std::nullopt;
}

Result<HttpResponse> message_response(const Message& message, int version, bool binary) {
  const SplitContent content = unpack(message.md(), message.body());
  std::optional<std::string> body = binary ? std::string(content.rest.data.view()) : text_of(content);
  if (!body) return Error{kNotText, "The message is neither MQSTR nor JMS text. It stays on the queue."};
  HttpResponse response = content_response(binary ? kBinaryType : kTextType, std::move(*body));
  add_descriptor_headers(response, message.md(), content.properties, version);
  if (binary) {
    response.with("tenace-md-format", content.rest.format.name)
        .with("tenace-md-ccsid", std::to_string(content.rest.format.ccsid));
  }
  return response;
}

Json message_summary(const Message& message, int version) {
  const SplitContent content = unpack(message.md(), message.body());
  Json json = Json::object({{"messageId", format_id(message.md().MsgId, version)}});
  if (const auto id = correlation_text(message.md(), content.properties, version))
    json.set("correlationId", *id);
  return json.set("format", content.rest.format.name.empty() ? "MQFMT_NONE" : content.rest.format.name);
}

std::string format_id(const MQBYTE24& id, int version) {
  return std::string(version >= kVersionWithProperties ? kIdPrefix : "") + to_lower(to_hex(bytes_of(id)));
}

}  // namespace tenace::web
