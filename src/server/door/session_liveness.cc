#include <algorithm>

#include <fmt/core.h>

#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"

namespace tenace {

void SocketSession::sweep() {
  end_rest();
  rebook(doors_.sweeps() + 1);
  const SessionTraffic before = std::exchange(swept_traffic_, traffic_);
  const bool received = traffic_.bytes_received != before.bytes_received;
  const bool called = traffic_.calls != before.calls;
  const uint64_t bytes_delivered = traffic_.bytes_sent - stream_->unsent_bytes();
  const bool delivered = bytes_delivered != std::exchange(swept_bytes_delivered_, bytes_delivered);
  watch_for_stall(received, delivered, called);
  if (phase_ == Phase::kOpen && !peer_.local) {
    keep_alive(received, traffic_.bytes_sent != before.bytes_sent);
    const int64_t limit_ms = idle_limit_ms();
    without_calls_.tick(limit_ms > 0 && !called && !any_call_under_way() && !any_getting());
    if (without_calls_.elapsed_ms > limit_ms) {
      end({StatusCode::kTimedOut, "AMQ9545",
           fmt::format("no call came for {} s, its DISCINT", limit_ms / 1000)});
    }
  }
  for (const auto& [id, conversation] : std::map(conversations_)) conversation->sweep();
  const bool was_quiet = !settled_ && traffic_.bytes_sent == before.bytes_sent && !delivered;
  settle();
  settled_ = false;
  if (const uint64_t rest = stream_ && was_quiet ? sweeps_to_rest() : 0; rest > 0) {
    resting_since_ = doors_.sweeps();
    rebook(doors_.sweeps() + 1 + rest);
  }
}

int64_t SocketSession::idle_limit_ms() const {
  const Object* channel = services().engine.catalog().find(ObjectType::kChannel, terms_.channel);
  return channel != nullptr ? int64_t{channel->number(MQIACH_DISC_INTERVAL)} * 1000 : 0;
}

uint64_t SocketSession::sweeps_to_rest() const {
  const bool stalling = unintroduced_.elapsed_ms + stalled_input_.elapsed_ms + stalled_output_.elapsed_ms > 0;
  if (stalling || farewell_ || paused_ || !withheld_.empty()) return 0;
  if (std::ranges::any_of(conversations_, [](const auto& entry) { return entry.second->needs_sweeps(); }))
    return 0;
  auto rest = static_cast<int64_t>(kMaxSweepsAtRest);
  const auto wake_before = [&rest](const Stopwatch& watch, int64_t limit_ms) {
    if (watch.elapsed_ms > 0) rest = std::min(rest, (limit_ms - watch.elapsed_ms) / kSweepMs - 2);
  };
  wake_before(peer_silence_, int64_t{terms_.heartbeat_s} * 1000);
  wake_before(own_silence_, int64_t{terms_.heartbeat_s} * 1000);
  wake_before(without_calls_, idle_limit_ms());
  return static_cast<uint64_t>(std::max<int64_t>(rest, 0));
}

void SocketSession::rebook(uint64_t sweep) {
  if (booking_) doors_.cancel_sweep(*booking_);
  booking_ = doors_.book_sweep(*this, sweep);
}

// The stopwatches that were running make up for the sweeps that passed them by.
void SocketSession::wake() {
  const uint64_t last_missed = std::min(doors_.sweeps(), (*booking_)->first - 1);
  const auto missed = static_cast<int64_t>(last_missed - *std::exchange(resting_since_, {}));
  for (Stopwatch* watch : {&peer_silence_, &own_silence_, &without_calls_}) {
    if (watch->elapsed_ms > 0) watch->elapsed_ms += missed * kSweepMs;
  }
  rebook(doors_.sweeps() + 1);
}

void SocketSession::watch_for_stall(bool received, bool delivered, bool called) {
  const int64_t limit_ms = budget().limits().stall_ms;
  const bool introduced = peer_.local ? phase_ == Phase::kOpen : any_connected();
  unintroduced_.tick(!introduced);
  stalled_input_.tick(!received && !paused_ && in_mid_call());
  // A short reply, or the end of a long one, may hold a message that has left its queue. So that can wait.
  const size_t may_wait_bytes = withheld_.empty() && !farewell_ ? kMaxPatientBytes : 0;
  // Calls that pile up behind a wait keep the socket unread, and so would hide its end for ever.
  stalled_output_.tick(!delivered &&
                       (stream_->unsent_bytes() > may_wait_bytes || (paused_ && any_getting() && !called)));
  const auto check = [&](const Stopwatch& watch, std::string_view what) {
    if (watch.elapsed_ms <= limit_ms) return;
    end({StatusCode::kTimedOut, "AMQ9259", fmt::format("it stalled for {} s {}", limit_ms / 1000, what)});
  };
  check(stalled_input_, "in the middle of a segment or call");
  check(stalled_output_, "without taking its replies");
  check(unintroduced_, "without connecting");
}

// Only IBM's client on a shared socket always reads. The others read while they wait for a reply, and then
// only Tenace's answers.
void SocketSession::keep_alive(bool received, bool sent) {
  constexpr int64_t kLongestGraceMs = 60'000;
  const int64_t interval_ms = int64_t{terms_.heartbeat_s} * 1000;
  const bool listening = interval_ms > 0 && ((shared() && !proposal_.from_tenace()) || any_call_under_way());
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
  if (listening && due && (shared() || withheld_.empty())) send_heartbeat(answers);
}

void SocketSession::send_heartbeat(bool asks) {
  std::string bytes;
  append_heartbeat(bytes, {.kind = shared() ? HeaderKind::kSocket : HeaderKind::kPlain}, asks);
  send(std::move(bytes));
}

}  // namespace tenace
