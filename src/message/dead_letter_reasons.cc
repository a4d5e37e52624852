#include <algorithm>

#include "base/reason.h"
#include "message/dead_letter.h"

namespace tenace {
namespace {

constexpr std::pair<Reason, std::string_view> kDeadLetterReasons[] = {
    {MQFB_XMIT_Q_MSG_ERROR, "it lay on a transmission queue without a valid MQXQH"},
    {MQRC_FORMAT_ERROR, "the channel has CONVERT(YES), and cannot convert its format"},
    {MQRC_SOURCE_CCSID_ERROR, "the channel has CONVERT(YES), and does not know its CCSID"},
    {MQRC_ALIAS_BASE_Q_TYPE_ERROR, "the alias leads to another alias or to a model queue"},
    {MQRC_MSG_TOO_BIG_FOR_Q, "it is longer than the queue's MAXMSGL"},
    {MQRC_MSG_TOO_BIG_FOR_Q_MGR, "it is longer than the queue manager's MAXMSGL"},
    {MQRC_NOT_AUTHORIZED, "its sender, or the channel's user, is not authorized to put to the queue"},
    {MQRC_PERSISTENCE_ERROR, "it is not persistent, and the queue has REQPSIST(PERSISTENT)"},
    {MQRC_PERSISTENT_NOT_ALLOWED, "it is persistent, and the queue is temporary"},
    {MQRC_PUT_INHIBITED, "the queue has PUT(DISABLED)"},
    {MQRC_Q_DELETED, "the queue was deleted"},
    {MQRC_Q_FULL, "the queue was full"},
    {MQRC_Q_SPACE_NOT_AVAILABLE, "the disk was full"},
    {MQRC_Q_TYPE_ERROR, "the queue is of a type that holds no messages"},
    {MQRC_UNKNOWN_ALIAS_BASE_Q, "the target of the alias does not exist"},
    {MQRC_UNKNOWN_OBJECT_NAME, "the queue does not exist"},
    {MQRC_UNKNOWN_REMOTE_Q_MGR, "no route leads to its queue manager"},
    {MQRC_UNKNOWN_XMIT_Q, "the transmission queue does not exist"},
    {MQRC_UNKNOWN_DEF_XMIT_Q, "the default transmission queue does not exist"},
    {MQRC_XMIT_Q_USAGE_ERROR, "the transmission queue lacks USAGE(XMITQ)"},
    {MQRC_MSG_TOO_BIG_FOR_CHANNEL, "it is longer than the channel's MAXMSGL"},
    {MQRC_BACKOUT_THRESHOLD_REACHED, "it was backed out more often than BOTHRESH allows"},
};

}  // namespace

std::string explain_dead_letter(Reason reason) {
  const auto* known =
      std::ranges::find(kDeadLetterReasons, reason, &std::pair<Reason, std::string_view>::first);
  if (known != std::end(kDeadLetterReasons)) return std::string(known->second);
  return reason_name(reason).empty() ? "an application gave this reason" : "its put failed with this reason";
}

}  // namespace tenace
