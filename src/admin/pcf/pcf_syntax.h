#pragma once

#include <string_view>
#include <vector>

#include "admin/command.h"
#include "base/bytes.h"
#include "message/pcf.h"

// PCF as a syntax of the command model.
namespace tenace::admin {

inline constexpr size_t kMaxEscapeTextBytes = 16384;

// Fails with the MQRCCF_* reason that IBM documents for the mistake.
Result<Command> parse_pcf(const PcfMessage& request);

// Those of its fields that PCF has.
std::vector<PcfParameter> pcf_parameters(const Record& record);

struct PcfResponses {
  int32_t command = MQCMD_NONE;
  Reason reason = MQRC_NONE;
  std::vector<SharedBytes> messages;  // Encoded and numbered. There is at least one, and the last is marked.
};

// One response for each record, or one in all if there is none.
PcfResponses pcf_responses(int32_t command, const Reply& reply);
// The failure that ends a set early.
SharedBytes ending_response(int32_t command, size_t sequence, Reason reason);

PcfMessage escape_request(std::string mqsc);
// The MQSC text of an Escape command.
Result<std::string> escaped_text(const PcfMessage& message);
// runmqsc's output as responses: one for each message in it, and none longer than kMaxEscapeTextBytes.
PcfResponses escape_responses(Reason reason, std::string_view output);

}  // namespace tenace::admin
