#pragma once

#include <optional>
#include <string>

#include "engine/calls.h"
#include "message/properties.h"
#include "web/http/message.h"

// Between messages and IBM's messaging API. `version` is that of the API: 1 to 3.
namespace tenace::web {

inline constexpr std::string_view kBinaryType = "application/octet-stream";

// Takes the request's body.
Result<PutRequest> put_request_from(HttpRequest& request, int version);

struct Search {
  GetRequest get;
  std::string selection;  // For a correlation id that is too long for the descriptor.
};
// From the parameters messageId and correlationId.
Result<Search> search_from(const HttpRequest& request, int version);

// The properties and the application's data. Data with a damaged MQRFH2 is left whole.
SplitContent unpack(const MQMD& md, const SharedBytes& body);
// In UTF-8; none unless it is an MQSTR or a JMS text message, in a known character set.
std::optional<std::string> text_of(const SplitContent& content);

// The message with its ibm-mq-* headers: as bytes if `binary`, else as text. Fails if it is not text.
Result<HttpResponse> message_response(const Message& message, int version, bool binary);
// An entry of a message list.
Json message_summary(const Message& message, int version);
std::string format_id(const MQBYTE24& id, int version);

}  // namespace tenace::web
