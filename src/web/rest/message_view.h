#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "engine/calls.h"
#include "engine/events/delayed_message.h"
#include "message/dead_letter.h"
#include "message/properties.h"
#include "message/transmission.h"

// A message as an operator sees it. Safe on any thread.
namespace tenace::web {

// For data that does not say that it is EBCDIC.
inline constexpr int32_t kUsualEbcdicCcsid = 500;

struct MessageView {
  MessageView(std::string_view queue, const Message& message);

  // At most one of these.
  std::optional<core::DelayLabel> delayed;
  std::optional<DeadLetter> dead_letter;
  std::optional<Transmission> transmission;
  // The application's own: what follows those.
  SplitContent content;
};

// In UTF-8; none unless it is MQSTR, in a known character set.
std::optional<std::string> readable_text(const Content& data);
// With true and false for a boolean.
std::string readable_value(const Property& property);

// With the start of the data, or `in_full` with the descriptor, the properties and kMaxShownBodyBytes.
Json message_json(std::string_view queue, const GetReply& got, bool in_full);
Json dead_letter_reason_json(Reason reason);
std::string id_text(const MQBYTE24& id);

}  // namespace tenace::web
