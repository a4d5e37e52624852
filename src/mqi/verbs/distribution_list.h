#pragma once

#include <vector>

#include "mqi/call_result.h"

// A distribution list is the library's own: a handle for each of its queues, and a put to each. So each
// destination resolves the message's persistence by itself, as in IBM MQ. The caller is not inside the
// session.
namespace tenace {

// Whether an MQOD has records. It may be invalid.
bool names_a_list(const void* descriptor);

CallResult open_list(MQHCONN connection, void* descriptor, MQLONG options, MQHOBJ* object);
// A member that could not be opened is MQHO_UNUSABLE_HOBJ.
CallResult put_to_list(MQHCONN connection, const std::vector<MQHOBJ>& members, void* md, void* pmo,
                       MQLONG length, const void* buffer);
CallResult put1_to_list(MQHCONN connection, void* descriptor, void* md, void* pmo, MQLONG length,
                        const void* buffer);

}  // namespace tenace
