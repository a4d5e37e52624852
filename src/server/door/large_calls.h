#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "base/alarm.h"

namespace tenace {

// Lets large calls into the engine a few at a time, in order. The log is written in order, so each commit of
// any other client waits for every large message that is in it already.
class LargeCalls {
 public:
  static constexpr size_t kLeastBytes = size_t{1} << 20;
  // Enough for one to be written while the next is made ready.
  static constexpr size_t kMostUnderWay = 2;

  // A call is under way for as long as this is held. It may outlive the LargeCalls.
  using Turn = std::shared_ptr<void>;

  explicit LargeCalls(Alarms& alarms) : state_(std::make_shared<State>(alarms.make_alarm())) {}

  // `start` may run inside this call.
  void await_turn(std::function<void(Turn)> start);

 private:
  struct State {
    std::unique_ptr<Alarm> alarm;
    std::deque<std::function<void(Turn)>> waiting;
    size_t under_way = 0;
  };

  void start_waiting();

  const std::shared_ptr<State> state_;
};

}  // namespace tenace
