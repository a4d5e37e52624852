#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "engine/calls.h"
#include "message/parts.h"

namespace tenace::web {

// 24 bytes, from 48 hexadecimal digits with or without "ID:", or else from text, as JMS stores it. Empty for
// an empty text. `what` names the field in an error.
Result<std::string> parse_id(std::string_view what, std::string_view text);
Result<uint64_t> parse_token(const std::string& text);

// What an operator looks for. A message must meet all that is given. Safe on any thread.
class Criteria {
 public:
  // From the member `where` of a job, which openapi.json describes.
  static Result<Criteria> from_json(const Json& json);

  // Lets the engine's indexes do what they can.
  void narrow(GetRequest& get) const;
  bool matches(std::string_view queue, const Message& message) const;
  // Whether matches() takes longer for a longer message.
  bool reads_data() const {
    return !text_.empty() || !property_.empty() || reason_ || !long_correlation_.empty();
  }

 private:
  Status take(const std::string& name, const Json& value);
  bool matches_descriptor(const MQMD& md) const;
  bool has_text(const Content& data) const;

  std::string message_id_, correlation_id_;
  std::string long_correlation_;  // Text of which the descriptor holds only the start.
  std::string text_;              // In lower case.
  std::string ebcdic_text_;
  std::string property_;
  std::optional<std::string> value_;
  std::optional<bool> persistent_;
  std::optional<int64_t> since_ms_, until_ms_;
  std::optional<int64_t> reason_;  // Of a dead letter; 0 also stands for a message with no MQDLH.
};

}  // namespace tenace::web
