#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "net/turn_times.h"

namespace tenace {

class StreamCommons;

// The server's one thread of events. Only post() and stop() may be called from another thread. The loop must
// outlive every Timer, Watch, Source, Stream, Acceptor and Dialer made on it.
//
// It works in batches: the events that are ready, then the after-batch hook, then the deferred tasks, which
// is when streams write what the batch gave them.
class EventLoop {
 public:
  using Task = std::function<void()>;

  EventLoop();
  ~EventLoop();

  // Begins with a call of the hook, and returns after stop(). It can be run again.
  void run();
  // The batch under way is finished first.
  void stop();
  void post(Task task);
  // Runs `task` at the end of this batch, after the hook.
  void defer(Task task);
  // Runs `task` as the next batch, without first asking the kernel for events.
  void follow_up(Task task);
  // `hook` returns when it must run again even if no event comes, on system_clock().steady_ms(); INT64_MAX
  // for never.
  void after_each_batch(std::function<int64_t()> hook);
  // How many turns sockets, sources and timers have had.
  uint64_t event_count() const;
  const TurnTimes& turn_times() const;
  // `handler` runs on the loop each time the signal arrives.
  void on_signal(int signal, Task handler);

 private:
  friend class Source;
  friend class StreamCommons;
  friend class Timer;
  friend class Watch;
  struct State;
  std::shared_ptr<StreamCommons>& stream_commons();

  std::unique_ptr<State> state_;
};

// After cancel() or destruction its task never runs. The task may destroy the timer.
class Timer {
 public:
  explicit Timer(EventLoop& loop);
  ~Timer();
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  // Runs `task` once. It replaces a task that is still due.
  void start(int64_t delay_ms, EventLoop::Task task);
  void cancel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Waits for a descriptor that the caller owns and keeps open for as long as the watch lives. Each task runs
// once, never after destruction, and may destroy the watch. An error or a hang-up counts as ready.
class Watch {
 public:
  Watch(EventLoop& loop, int descriptor);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  // Each replaces a task that is still waiting.
  void when_readable(EventLoop::Task task);
  void when_writable(EventLoop::Task task);

 private:
  struct Direction;
  std::unique_ptr<Direction> reading_, writing_;
};

// Events that no descriptor announces, as in shared memory. The loop looks at a source in every batch while
// it is awake. Before the loop sleeps it asks the source to ring, which means to make a Watch fire and call
// wake(). A source that stays idle is left that way, and then costs nothing.
class Source {
 public:
  explicit Source(EventLoop& loop);
  virtual ~Source();
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  virtual bool is_ready() const = 0;
  // Only when it is ready. It may destroy the source.
  virtual void serve() = 0;
  virtual void ask_to_ring(bool wanted) = 0;

 protected:
  void wake();

 private:
  friend struct EventLoop::State;
  EventLoop::State& loop_;
  bool awake_ = false;
  int idle_sleeps_ = 0;
};

}  // namespace tenace
