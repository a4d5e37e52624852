#include "web/http/failure.h"

#include <algorithm>

#include <cmqcfc.h>

#include "base/reason.h"

namespace tenace::web {
namespace {

struct FailureKind {
  int status;
  std::string_view id;  // IBM's where it is known, else one of ours.
  std::string_view action;
  std::vector<Reason> reasons;
};

const FailureKind& failure_kind(Reason reason) {
  static const FailureKind kKinds[] = {
      {400,
       "TEN8400E",
       "Correct the request.",
       {kBadRequest, MQRC_PERSISTENT_NOT_ALLOWED, MQRC_Q_TYPE_ERROR, MQRC_OPTION_NOT_VALID_FOR_TYPE,
        MQRC_OBJECT_NAME_ERROR, MQRC_PROPERTY_NAME_ERROR, MQRC_TOPIC_STRING_ERROR, MQRC_XQH_ERROR,
        MQRC_DLH_ERROR, MQRC_Q_NOT_EMPTY, MQRCCF_OBJECT_ALREADY_EXISTS, MQRCCF_OBJECT_WRONG_TYPE,
        MQRCCF_PARM_SYNTAX_ERROR}},
      {400,
       "TEN8400E",
       "For a new message, add the header ibm-mq-md-persistence: persistent.",
       {MQRC_PERSISTENCE_ERROR}},
      {401, "MQWB0104E", "Give a user name and password, or log in.", {kNoLogin}},
      {403, "MQWB0100E", "Add the header, with any value.", {kNoCsrfHeader}},
      {403, "MQWB0103E", "Ask an administrator for the authority.", {MQRC_NOT_AUTHORIZED}},
      {404, "MQWB0009E", "Name the queue manager that runs here.", {MQRC_Q_MGR_NAME_ERROR}},
      {404,
       "TEN8404E",
       "Check the address. Names are case-sensitive.",
       {kNoSuchResource, MQRC_NO_SUBSCRIPTION, MQRC_UNKNOWN_OBJECT_NAME, MQRC_UNKNOWN_ALIAS_BASE_Q,
        MQRC_UNKNOWN_REMOTE_Q_MGR, MQRC_UNKNOWN_XMIT_Q, MQRC_UNKNOWN_DEF_XMIT_Q, MQRC_Q_DELETED,
        MQRC_NO_MSG_AVAILABLE}},
      {405,
       "TEN8405E",
       "Use another method, or enable the queue.",
       {kWrongMethod, MQRC_PUT_INHIBITED, MQRC_CLUSTER_PUT_INHIBITED, MQRC_GET_INHIBITED}},
      {408, "TEN8408E", "Send the request again.", {kRequestTimedOut}},
      {409, "TEN8409E", "Try again when the object is closed.", {MQRC_OBJECT_IN_USE, MQRCCF_OBJECT_OPEN}},
      {409, "TEN8410E", "Look at the result, then use a new key.", {kOutcomeUnknown}},
      {413,
       "TEN8413E",
       "Send less, or raise MAXMSGL.",
       {kBodyTooLarge, MQRC_MSG_TOO_BIG_FOR_Q, MQRC_MSG_TOO_BIG_FOR_Q_MGR}},
      {415, "TEN8415E", "Change the Content-Type header.", {kWrongMediaType}},
      {431, "TEN8431E", "Send fewer or shorter headers.", {kHeadTooLarge}},
      {501, "MQWB0309E", "Add the header Accept: application/octet-stream.", {kNotText}},
      {503,
       "TEN8503E",
       "Try again later.",
       {kOverloaded, MQRC_Q_FULL, MQRC_Q_SPACE_NOT_AVAILABLE, MQRC_Q_MGR_QUIESCING, MQRC_Q_MGR_STOPPING,
        MQRC_Q_MGR_NOT_AVAILABLE, MQRC_CONNECTION_BROKEN, MQRC_MAX_CONNS_LIMIT_REACHED,
        MQRC_CLUSTER_RESOLUTION_ERROR}},
  };
  static const FailureKind kOther{500, "MQWB0004E", "See the queue manager's error log.", {}};
  for (const FailureKind& kind : kKinds) {
    if (std::ranges::count(kind.reasons, reason) > 0) return kind;
  }
  return kOther;
}

}  // namespace

HttpResponse failure_response(const Error& error) {
  const FailureKind& kind = failure_kind(error.reason);
  const bool from_mq = error.reason > 0;
  const Json entry = Json::object(
      {{"type", "rest"},
       {"msgId", kind.id},
       {"message", std::string(kind.id) + ": " + error.text},
       {"explanation", from_mq ? "The reason is " + describe_reason(error.reason) + "." : error.text},
       {"action", kind.action},
       {"completionCode", from_mq ? MQCC_FAILED : MQCC_OK},
       {"reasonCode", from_mq ? error.reason : MQRC_NONE}});
  return json_response(Json::object({{"error", Json::array().push(entry)}}), kind.status);
}

}  // namespace tenace::web
