#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

#include "mqi/connection/connect_plan.h"

namespace tenace {

// Never 0, and never reused.
uint64_t this_thread_number();

// Decides which thread may use a connection: one at a time, by MQCNO_HANDLE_SHARE_*, and between MQCTL's
// START and STOP only the dispatcher, which runs the callbacks, unless delivery is suspended.
class Gate {
 public:
  explicit Gate(Sharing sharing) : sharing_(sharing) {}

  // Fails with 2018, 2219 or 2500. A callback may enter again.
  Status enter();
  void leave();
  void close();  // By the thread inside. From now on enter() gives 2018.
  bool belongs_to_this_thread() const { return sharing_ == Sharing::kNone && owner_ == this_thread_number(); }
  // Runs application code on the thread inside.
  void call_back(const std::function<void()>& callback);
  bool in_callback();

  // MQCTL. Outside a callback, suspend() and stop() return once the dispatcher has let go.

  Status start();  // By the thread inside. Fails if delivery has begun.
  Status suspend();
  Status resume();
  Status stop();

  // The dispatcher.

  enum class Turn : uint8_t { kDeliver, kSuspended, kStop };
  // Enters. If `wait_while_suspended`, the answer is never kSuspended.
  Turn take_turn(bool wait_while_suspended);
  void finish();  // Leaves for the last time.
  // If delivery is running, runs `begin_wait` and returns true. Until end_wait(), a suspend() or stop() then
  // runs `interrupt`.
  bool begin_wait(const std::function<void()>& begin_wait, std::function<void()> interrupt);
  void end_wait();
  void idle(int64_t longest_ms);  // Until delivery is suspended or stopped.
  // For any thread inside. False if a stop cut it short.
  bool sleep(int64_t duration_ms);

 private:
  enum class Delivery : uint8_t { kStopped, kRunning, kSuspended, kStopping };

  Status check_thread() const;
  void set_delivery(Delivery delivery);

  const Sharing sharing_;
  const uint64_t owner_ = this_thread_number();
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t inside_ = 0;
  int entries_ = 0;
  int callbacks_ = 0;
  bool closed_ = false;
  Delivery delivery_ = Delivery::kStopped;
  bool ever_started_ = false;
  uint64_t dispatcher_ = 0;
  std::function<void()> interrupt_;
};

}  // namespace tenace
