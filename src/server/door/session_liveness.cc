#include <algorithm>

#include <fmt/core.h>

#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"

namespace tenace {

void SocketSession::sweep() {
  if (!stream_) return;
  const SessionTraffic before = std::exchange(swept_traffic_, traffic_);
  const bool received = traffic_.bytes_received != before.bytes_received;
  const bool called = traffic_.calls != before.calls;
  const uint64_t bytes_delivered = traffic_.bytes_sent - stream_->unsent_bytes();
  const bool delivered = bytes_delivered != std::exchange(swept_bytes_delivered_, bytes_delivered);
  watch_for_stall(received, delivered, called);
  if (phase_ == Phase::kOpen && !peer_.local) {
    keep_alive(received, traffic_.bytes_sent != before.bytes_sent);
    const Object* channel = services().engine.catalog().find(ObjectType::kChannel, terms_.channel);
    const int64_t idle_limit_s = channel != nullptr ? channel->number(MQIACH_DISC_INTERVAL) : 0;
    without_calls_.tick(idle_limit_s > 0 && !called && !any_call_under_way() && !any_getting());
    if (without_calls_.elapsed_ms > idle_limit_s * 1000) {
      end({StatusCode::kTimedOut, "AMQ9545",
           fmt::format("no call came for {} s, its DISCINT", idle_limit_s)});
    }
  }
  for (const auto& [id, conversation] : std::map(conversations_)) conversation->sweep();
  settle();
}

void SocketSession::watch_for_stall(bool received, bool delivered, bool called) {
  const int64_t limit_ms = budget().limits().stall_ms;
  const bool introduced = peer_.local ? phase_ == Phase::kOpen : any_connected();
  unintroduced_.tick(!introduced);
  stalled_input_.tick(!received && !paused_ && in_mid_call());
  // Calls that pile up behind a wait keep the socket unread, and so would hide its end for ever.
  stalled_output_.tick(!delivered && (stream_->unsent_bytes() > 0 || (paused_ && any_getting() && !called)));
  const auto check = [&](const Stopwatch& watch, std::string_view what) {
    if (watch.elapsed_ms <= limit_ms) return;
    end({StatusCode::kTimedOut, "AMQ9259", fmt::format("it stalled for {} s {}", limit_ms / 1000, what)});
  };
  check(stalled_input_, "in the middle of a segment or call");
  check(stalled_output_, "without taking its replies");
  check(unintroduced_, "without connecting");
}

// A client on a socket of its own reads only while it waits for a reply, and IBM's never answers there.
void SocketSession::keep_alive(bool received, bool sent) {
  constexpr int64_t kLongestGraceMs = 60'000;
  const int64_t interval_ms = int64_t{terms_.heartbeat_s} * 1000;
  const bool listening = interval_ms > 0 && (shared() || any_call_under_way());
  const bool answers = shared() || proposal_.from_tenace();
  peer_silence_.tick(listening && answers && !received && !paused_);
  own_silence_.tick(listening && !sent);
  if (peer_silence_.elapsed_ms > interval_ms + std::min(interval_ms, kLongestGraceMs) + kSweepMs) {
    return end({StatusCode::kTimedOut, "AMQ9259",
                fmt::format("it did not answer a heartbeat (HBINT is {} s)", terms_.heartbeat_s)});
  }
  // One sweep early, since the sweep in which something was last sent is not counted.
  const bool due =
      own_silence_.elapsed_ms + kSweepMs >= interval_ms || peer_silence_.elapsed_ms == interval_ms;
  if (listening && due) send_heartbeat(answers);
}

void SocketSession::send_heartbeat(bool asks) {
  std::string bytes;
  append_heartbeat(bytes, {.kind = shared() ? HeaderKind::kSocket : HeaderKind::kPlain}, asks);
  send(std::move(bytes));
}

}  // namespace tenace
