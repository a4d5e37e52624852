#pragma once

#include "mqi/session/session.h"

namespace tenace {

inline constexpr int32_t kBrowseOptions =
    MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR;

struct GotMessage {
  CallResult completion;
  SharedBytes data;    // As much as fits.
  int32_t length = 0;  // Of the whole message.
};

// MQGET, for the verb and for consumers alike. `md` and `gmo` keep their Version, and get their outputs.
GotMessage get_message(MqiSession& session, MQHOBJ handle, MQMD& md, MQGMO& gmo, int32_t room);

GetCall make_get_call(const OpenObject& object, const MQMD& md, const MQGMO& gmo, int32_t room);

}  // namespace tenace
