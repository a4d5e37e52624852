#include "server/door/large_calls.h"

namespace tenace {

void LargeCalls::await_turn(std::function<void(Turn)> start) {
  state_->waiting.push_back(std::move(start));
  if (state_->waiting.size() == 1) start_waiting();
}

void LargeCalls::start_waiting() {
  // By the alarm, since a turn can end inside a call of the engine.
  const auto end_turn = [this, weak = std::weak_ptr(state_)](void*) {
    const std::shared_ptr<State> state = weak.lock();
    if (!state) return;
    --state->under_way;
    if (!state->waiting.empty()) state->alarm->start(0, [this] { start_waiting(); });
  };
  while (!state_->waiting.empty() && state_->under_way < kMostUnderWay) {
    const std::function<void(Turn)> start = std::move(state_->waiting.front());
    state_->waiting.pop_front();
    ++state_->under_way;
    start(Turn(this, end_turn));
  }
}

}  // namespace tenace
