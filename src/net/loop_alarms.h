#pragma once

#include <utility>

#include "base/alarm.h"
#include "net/event_loop.h"

namespace tenace {

class LoopAlarms final : public Alarms {
 public:
  explicit LoopAlarms(EventLoop& loop) : loop_(loop) {}
  std::unique_ptr<Alarm> make_alarm() override { return std::make_unique<LoopAlarm>(loop_); }

 private:
  class LoopAlarm final : public Alarm {
   public:
    explicit LoopAlarm(EventLoop& loop) : timer_(loop) {}
    void start(int64_t delay_ms, std::function<void()> task) override {
      timer_.start(delay_ms, std::move(task));
    }
    void cancel() override { timer_.cancel(); }

   private:
    Timer timer_;
  };

  EventLoop& loop_;
};

}  // namespace tenace
