#include "mqi/session/read_ahead.h"

#include <algorithm>

#include "mqi/call_result.h"

namespace tenace {
namespace {

// These can differ from one get to the next.
constexpr int32_t kPassingOptions = MQGMO_WAIT | MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_FAIL_IF_QUIESCING |
                                    MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT;
constexpr int32_t kShapingOptions = MQGMO_CONVERT | MQGMO_NO_PROPERTIES | MQGMO_PROPERTIES_COMPATIBILITY |
                                    MQGMO_PROPERTIES_FORCE_MQRFH2 | MQGMO_PROPERTIES_IN_HANDLE;
constexpr int32_t kIdMatches = MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID;

bool matches_ids(const GetCall& get, const MQMD& md) {
  const auto agrees = [&](int32_t option, std::string_view wanted, std::string_view actual) {
    return !has_option(get.gmo.MatchOptions, option) || all_zero(wanted) || wanted == actual;
  };
  return agrees(MQMO_MATCH_MSG_ID, bytes_of(get.md.MsgId), bytes_of(md.MsgId)) &&
         agrees(MQMO_MATCH_CORREL_ID, bytes_of(get.md.CorrelId), bytes_of(md.CorrelId));
}

}  // namespace

bool ReadAhead::suits(const GetCall& get) {
  const bool names_no_id = matches_ids(get, default_descriptor());
  return names_no_id && !has_option(get.gmo.MatchOptions, ~kIdMatches) &&
         !has_option(get.gmo.Options, ~(kPassingOptions | kShapingOptions));
}

Status ReadAhead::fill(Link& link, const GetCall& get, CallHeader& failure) {
  // After a reconnection it runs again, and keeps what it had by then.
  if (empty()) {
    replies_.clear();
    served_ = 0;
  }
  options_ = get.gmo.Options & ~kPassingOptions;
  GetCall request = get;
  request.gmo.Options &= ~MQGMO_ACCEPT_TRUNCATED_MSG;
  request.length = std::min(kLongestMessageBytes, static_cast<int32_t>(link.agreed().max_message_bytes));
  request.extras.emplace().read_ahead = static_cast<int32_t>(batch_);
  TENACE_TRY(link.send(request));
  for (bool more = true; more;) {
    GetCall& reply = replies_.emplace_back(request);
    const Status received = link.receive(reply);
    more = !reply.failed() && reply.extras->read_ahead > 0;
    if (reply.failed() && replies_.size() == 1) failure = reply;
    if (!received.ok() || reply.failed() || reply.reason == MQRC_TRUNCATED_MSG_FAILED) replies_.pop_back();
    TENACE_TRY(received);
  }
  batch_ = std::clamp(2 * replies_.size(), kSmallestBatch, kLargestBatch);
  return {};
}

Result<bool> ReadAhead::serve(GetCall& get) {
  if (empty()) return false;
  if ((get.gmo.Options & ~kPassingOptions) != options_ || has_option(get.gmo.MatchOptions, ~kIdMatches)) {
    return Error{MQRC_OPTIONS_CHANGED};
  }
  const auto first = replies_.begin() + static_cast<ptrdiff_t>(served_);
  const auto found =
      std::find_if(first, replies_.end(), [&](const GetCall& reply) { return matches_ids(get, reply.md); });
  if (found == replies_.end()) return false;
  const int32_t room = get.length;
  const bool accepts_part = has_option(get.gmo.Options, MQGMO_ACCEPT_TRUNCATED_MSG);
  const bool stays = found->length > room && !accepts_part;
  if (stays) {
    get = *found;
  } else {
    get = std::move(*found);
  }
  get.data = get.data.slice(0, static_cast<size_t>(room));
  if (get.length > room)
    get.set_outcome(MQCC_WARNING, accepts_part ? MQRC_TRUNCATED_MSG_ACCEPTED : MQRC_TRUNCATED_MSG_FAILED);
  if (stays) return true;
  std::move_backward(first, found, found + 1);
  ++served_;
  return true;
}

}  // namespace tenace
