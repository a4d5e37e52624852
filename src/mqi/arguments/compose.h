#pragma once

#include "wire/calls.h"

namespace tenace {

// Turns the application's put into the message that travels: the properties of the MQPMO's message handles go
// into an MQRFH2, and an MQMDE goes into a descriptor that has no such values of its own. If `md_given` is
// false, the descriptor comes from the handles too.
Status compose_message(MQHCONN connection, PutCall& call, bool md_given, int32_t queue_manager_ccsid);

}  // namespace tenace
