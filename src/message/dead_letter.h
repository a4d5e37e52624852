#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "base/result.h"
#include "message/descriptor.h"

namespace tenace {

// A message that could not be delivered, with what its MQDLH says.
struct DeadLetter {
  Reason reason = MQRC_NONE;  // An MQRC_* or MQFB_* value.
  std::string queue;          // Where it was going.
  std::string queue_manager;
  std::string application;  // Who gave up on it.
  int32_t application_type = MQAT_QMGR;
  MQMD md = default_descriptor();  // The original descriptor and data.
  SharedBytes body;
};

// What to put on the dead-letter queue, with MQPMO_SET_ALL_CONTEXT and the original's persistence.
struct WrappedDeadLetter {
  MQMD md;
  SharedBytes body;
};

// Only Format, Encoding and CodedCharSetId of the descriptor change: the MQDLH holds the original ones.
WrappedDeadLetter wrap_dead_letter(const DeadLetter& letter, int64_t wall_ms);

struct UnwrappedDeadLetter {
  DeadLetter letter;  // Its body is a slice of the wrapped one.
  std::string date;   // YYYYMMDD and HHMMSSTH in UTC, as the MQDLH has them.
  std::string time;
};

// Fails with 2141 if the message does not start with a whole MQDLH.
Result<UnwrappedDeadLetter> unwrap_dead_letter(const MQMD& md, const SharedBytes& body);

// Why a message was dead-lettered, for people.
std::string explain_dead_letter(Reason reason);

}  // namespace tenace
