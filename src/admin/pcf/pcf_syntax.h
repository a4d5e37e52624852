#pragma once

#include <string_view>
#include <vector>

#include "admin/command.h"
#include "message/pcf.h"

// PCF as a syntax of the command model.
namespace tenace::admin {

inline constexpr size_t kMaxEscapeTextBytes = 16384;

// Fails with the MQRCCF_* reason that IBM documents for the mistake.
Result<Command> parse_pcf(const PcfMessage& request);

// One response for each record, or one in all if there is none. They are numbered, and the last is marked.
std::vector<PcfMessage> pcf_responses(const PcfMessage& request, const Reply& reply);

PcfMessage escape_request(std::string mqsc);
// The MQSC text of an Escape command.
Result<std::string> escaped_text(const PcfMessage& message);
// runmqsc's output as responses: one for each message in it, and none longer than kMaxEscapeTextBytes.
std::vector<PcfMessage> escape_responses(const PcfMessage& request, Reason reason, std::string_view output);

}  // namespace tenace::admin
