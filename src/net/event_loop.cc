#include "net/event_loop.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <utility>
#include <vector>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/clock.h"

namespace tenace {
namespace {

namespace asio = boost::asio;
using AsioExecutor = asio::io_context::executor_type;
using AsioTimer = asio::basic_waitable_timer<std::chrono::steady_clock,
                                             asio::wait_traits<std::chrono::steady_clock>, AsioExecutor>;
using AsioDescriptor = asio::posix::basic_stream_descriptor<AsioExecutor>;
using AsioSignals = asio::basic_signal_set<AsioExecutor>;
using AsioError = boost::system::error_code;

// Longer delays would overflow the clock's nanoseconds.
constexpr int64_t kLongestDelayMs = int64_t{1} << 40;

std::chrono::milliseconds as_delay(int64_t delay_ms) {
  return std::chrono::milliseconds(std::clamp<int64_t>(delay_ms, 0, kLongestDelayMs));
}

}  // namespace

struct EventLoop::State {
  asio::io_context context{1};
  asio::executor_work_guard<AsioExecutor> keep_running{context.get_executor()};
  std::list<AsioSignals> signals;
  std::function<int64_t()> hook;
  AsioTimer hook_timer{context.get_executor()};
  int64_t hook_timer_ms = INT64_MAX;
  std::vector<Task> deferred;
  uint64_t event_count = 0;
  bool batch_open = false;
  bool stopping = false;

  // Asio runs handlers in order, so the end of the batch comes after every event that is ready now.
  void open_batch() {
    if (!std::exchange(batch_open, true)) asio::post(context, [this] { end_batch(); });
  }

  void end_batch() {
    const int64_t deadline_ms = hook ? hook() : INT64_MAX;
    // By index, because a task may defer another.
    for (size_t i = 0; i < deferred.size(); ++i) std::exchange(deferred[i], nullptr)();
    deferred.clear();
    batch_open = false;
    if (std::exchange(stopping, false)) return context.stop();
    wake_at(deadline_ms);
  }

  // A timer that is due earlier stays: a spare call of the hook costs less than setting it for each batch.
  void wake_at(int64_t deadline_ms) {
    if (deadline_ms == INT64_MAX) return;
    const int64_t now_ms = system_clock().steady_ms();
    if (deadline_ms <= now_ms) return open_batch();
    if (deadline_ms >= hook_timer_ms) return;
    hook_timer_ms = deadline_ms;
    hook_timer.expires_after(as_delay(deadline_ms - now_ms));
    hook_timer.async_wait([this](AsioError error) {
      if (error) return;
      hook_timer_ms = INT64_MAX;
      open_batch();
    });
  }

  void await_signal(AsioSignals& set, Task handler) {
    set.async_wait([this, &set, handler = std::move(handler)](AsioError error, int) {
      if (error) return;
      open_batch();
      await_signal(set, handler);
      handler();
    });
  }

  // An Asio handler that runs `task` unless `generation` has moved on, as it does when a wait is given up.
  auto unless_stale(std::shared_ptr<uint64_t> generation, Task task) {
    const uint64_t expected = ++*generation;
    return [this, generation = std::move(generation), expected, task = std::move(task)](AsioError) {
      if (*generation != expected) return;
      ++event_count;
      open_batch();
      task();
    };
  }
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  state_->context.restart();
  state_->open_batch();
  state_->context.run();
}

void EventLoop::stop() {
  post([state = state_.get()] { state->stopping = true; });
}

void EventLoop::post(Task task) {
  asio::post(state_->context, [state = state_.get(), task = std::move(task)] {
    state->open_batch();
    task();
  });
}

void EventLoop::defer(Task task) {
  state_->deferred.push_back(std::move(task));
  state_->open_batch();
}

void EventLoop::after_each_batch(std::function<int64_t()> hook) { state_->hook = std::move(hook); }

uint64_t EventLoop::event_count() const { return state_->event_count; }

void EventLoop::on_signal(int signal, Task handler) {
  state_->await_signal(state_->signals.emplace_back(state_->context.get_executor(), signal),
                       std::move(handler));
}

struct Timer::State {
  explicit State(EventLoop::State& loop) : loop(loop), timer(loop.context.get_executor()) {}

  EventLoop::State& loop;
  AsioTimer timer;
  std::shared_ptr<uint64_t> generation = std::make_shared<uint64_t>();
};

Timer::Timer(EventLoop& loop) : state_(std::make_unique<State>(*loop.state_)) {}
Timer::~Timer() { ++*state_->generation; }

void Timer::start(int64_t delay_ms, EventLoop::Task task) {
  state_->timer.expires_after(as_delay(delay_ms));
  state_->timer.async_wait(state_->loop.unless_stale(state_->generation, std::move(task)));
}

void Timer::cancel() {
  ++*state_->generation;
  state_->timer.cancel();
}

struct Watch::State {
  explicit State(EventLoop::State& loop) : loop(loop), descriptor(loop.context.get_executor()) {}

  EventLoop::State& loop;
  AsioDescriptor descriptor;
  std::shared_ptr<uint64_t> read_generation = std::make_shared<uint64_t>();
  std::shared_ptr<uint64_t> write_generation = std::make_shared<uint64_t>();
};

Watch::Watch(EventLoop& loop, int descriptor) : state_(std::make_unique<State>(*loop.state_)) {
  // If the kernel cannot watch it, each wait ends at once and the caller polls.
  AsioError ignored;
  state_->descriptor.assign(descriptor, ignored);
}

Watch::~Watch() {
  ++*state_->read_generation;
  ++*state_->write_generation;
  state_->descriptor.release();
}

void Watch::when_readable(EventLoop::Task task) {
  state_->descriptor.async_wait(AsioDescriptor::wait_read,
                                state_->loop.unless_stale(state_->read_generation, std::move(task)));
}

void Watch::when_writable(EventLoop::Task task) {
  state_->descriptor.async_wait(AsioDescriptor::wait_write,
                                state_->loop.unless_stale(state_->write_generation, std::move(task)));
}

}  // namespace tenace
