#pragma once

#include <string>

#include "base/result.h"
#include "web/http/message.h"

namespace tenace::web {

// Reasons for an Error that HTTP has and the MQI has not. A caller sees them as reason code 0.
enum HttpReason : Reason {
  kBadRequest = -100,
  kNoLogin,
  kNoCsrfHeader,
  kNoSuchResource,
  kWrongMethod,
  kRequestTimedOut,
  kBodyTooLarge,
  kWrongMediaType,
  kHeadTooLarge,
  kNotText,
  kOverloaded,
  kOutcomeUnknown,
};

inline Error bad_request(std::string text) { return {kBadRequest, std::move(text)}; }

// With the status and in the layout that IBM's REST API has for it.
HttpResponse failure_response(const Error& error);

}  // namespace tenace::web
