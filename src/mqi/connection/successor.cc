// How a link to a replicated group finds out that its instance has been replaced.
#include <algorithm>

#include "base/clock.h"
#include "mqi/connection/dial.h"
#include "mqi/connection/link.h"

namespace tenace {
namespace {

constexpr int64_t kQuietBeforeAskingMs = 1000;
constexpr int64_t kAnswerWaitMs = 250;
constexpr int64_t kLeastReachMs = 500;

struct Approach {
  ConnectTarget target;
  Endpoint endpoint;
};

// The silent address comes last. It counts too, since one address can stand for a whole group.
std::vector<Approach> approaches_to(const std::vector<ConnectTarget>& targets, const Endpoint& silent) {
  std::vector<Approach> approaches;
  for (const ConnectTarget& target : targets) {
    if (!target.channel) continue;
    const auto endpoints = parse_connection_name(target.channel->connection_name);
    if (!endpoints.ok()) continue;
    for (const Endpoint& endpoint : *endpoints) approaches.push_back({target, endpoint});
  }
  std::ranges::stable_partition(approaches, [&](const Approach& one) { return one.endpoint != silent; });
  return approaches;
}

}  // namespace

void Link::watch_for_successor(const std::vector<ConnectTarget>& targets) {
  if (agreed_.term() == 0) return;
  has_successor_ = [approaches = approaches_to(targets, endpoint_), id = agreed_.queue_manager_id,
                    term = agreed_.term()](int64_t silent_ms) {
    const int64_t reach_ms = std::min(std::max(kLeastReachMs, silent_ms / 4), connect_timeout_ms());
    return std::ranges::any_of(approaches, [&](const Approach& one) {
      const auto other = greet(dial_channel(one.target, one.endpoint, reach_ms), one.target, reach_ms);
      return other.ok() && (*other)->agreed_.queue_manager_id == id && (*other)->agreed_.term() > term;
    });
  };
  stream_->give_up_sending_if(has_successor_);
}

// A heartbeat comes first, so that a client which only waits for a message opens no connections.
Result<std::optional<Segment>> Link::await_segment_or_successor() {
  while (true) {
    TENACE_ASSIGN(std::optional<Segment> segment, poll_segment(kQuietBeforeAskingMs));
    if (segment) return segment;
    const int64_t heard_ms = system_clock().steady_ms() - kQuietBeforeAskingMs;
    const uint64_t receipts = receipts_;
    std::string question;
    append_heartbeat(question, header_for(SegmentType::kHeartbeat), true);
    TENACE_TRY(send_bytes(question));
    for (int64_t silent_ms = kQuietBeforeAskingMs;;) {
      TENACE_ASSIGN(segment, poll_segment(std::max(kAnswerWaitMs, silent_ms / 8)));
      if (segment) return segment;
      if (receipts_ != receipts) break;
      silent_ms = system_clock().steady_ms() - heard_ms;
      if (silence_limit_ms_ != kNoTimeout && silent_ms >= silence_limit_ms_) return segment;
      if (has_successor_(silent_ms))
        return fail({MQRC_CONNECTION_BROKEN, "the instance fell silent, and another has taken over"});
    }
  }
}

}  // namespace tenace
