#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "message/descriptor.h"

namespace tenace {

struct Report {
  // To be put to the original's ReplyToQ with the original's persistence. MsgId is all zeros unless the
  // original asked to pass it on; the sender sets ReplyToQMgr and the origin context.
  MQMD md;
  SharedBytes body;
};

// The report for a message with this descriptor and data, if it asked for one. `feedback` is MQFB_COA,
// MQFB_COD, MQFB_EXPIRATION, or for an exception report the reason code.
std::optional<Report> make_report(const MQMD& original, const SharedBytes& body, int32_t feedback);

}  // namespace tenace
