#pragma once

#include <string>

#include "wire/calls.h"

namespace tenace {

// How an MQI call ended. `return {};` is MQCC_OK.
struct CallResult {
  int32_t code = MQCC_OK;
  Reason reason = MQRC_NONE;
  std::string text;  // The MQI has no place for it, but the sample programs show it.

  CallResult() = default;
  CallResult(const Error& error) : code(MQCC_FAILED), reason(error.reason), text(error.text) {}
  CallResult(const CallHeader& reply) : code(reply.completion), reason(reply.reason) {}
  static CallResult warning(Reason reason) {
    CallResult completion;
    completion.code = MQCC_WARNING;
    completion.reason = reason;
    return completion;
  }

  // For TENACE_TRY. A warning is success.
  bool ok() const { return code != MQCC_FAILED; }
  Error error() const { return {reason, text}; }
};

inline bool has_option(int32_t options, int32_t any_of) { return (options & any_of) != 0; }

inline bool has_several(int32_t options, int32_t exclusive) {
  return __builtin_popcount(static_cast<uint32_t>(options & exclusive)) > 1;
}

}  // namespace tenace
