#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace tenace {

// After cancel() or destruction its task never runs. The task may destroy the alarm.
class Alarm {
 public:
  virtual ~Alarm() = default;
  // Runs `task` once, never inside this call. It replaces a task that is still due.
  virtual void start(int64_t delay_ms, std::function<void()> task) = 0;
  virtual void cancel() = 0;
};

// The event loop's time, or a simulation's.
class Alarms {
 public:
  virtual ~Alarms() = default;
  virtual std::unique_ptr<Alarm> make_alarm() = 0;
};

}  // namespace tenace
