#include "server/door/calls/call_rules.h"

#include <fmt/core.h>

#include "engine/engine.h"
#include "server/door/session.h"

namespace tenace {
namespace {

void log_refused_call(const SocketSession& session, std::string_view id, Reason reason,
                      std::string_view text) {
  session.services().trouble.error(
      id, fmt::format("Refused a call on {} with {}: {}.", session.describe(), reason, text));
}

}  // namespace

Status check_quiescing(const SocketSession& session, bool fail_if_quiescing) {
  if (!session.quiescing() || !fail_if_quiescing) return {};
  return Error{MQRC_CONNECTION_QUIESCING, "an operator is stopping the channel"};
}

Status check_length(const SocketSession& session, size_t length, std::string_view what) {
  const uint32_t longest = session.terms().max_message_bytes;
  if (length <= longest) return {};
  const std::string text = fmt::format(
      "{} is longer than the MAXMSGL of {} bytes that both ends of the channel agreed on. Raise MAXMSGL on "
      "the channel and in the client",
      length == SIZE_MAX ? std::string(what) : fmt::format("{} of {} bytes", what, length), longest);
  log_refused_call(session, "TEN4004", MQRC_DATA_LENGTH_ERROR, text);
  session.services().engine.count_failure(MQRC_DATA_LENGTH_ERROR);
  return Error{MQRC_DATA_LENGTH_ERROR, text};
}

Error memory_shortage(const SocketSession& session) {
  const std::string text = fmt::format(
      "large messages on their way in or out already hold the {} MiB of TENACE_CONNECTION_MEMORY_MIB. Try "
      "again",
      session.budget().limits().memory_bytes >> 20);
  log_refused_call(session, "TEN4005", MQRC_STORAGE_NOT_AVAILABLE, text);
  return {MQRC_STORAGE_NOT_AVAILABLE, text};
}

void log_unsupported(const SocketSession& session, std::string_view what) {
  log_refused_call(session, "TEN4003", MQRC_FUNCTION_NOT_SUPPORTED, what);
}

}  // namespace tenace
