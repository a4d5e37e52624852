#include "net/event_loop.h"

#include <ev.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

#include "base/check.h"
#include "base/clock.h"
#include "net/spinner.h"

namespace tenace {
namespace {

// A source that has had nothing over this many sleeps is left to ring.
constexpr int kSleepsBeforeSourceRests = 32;

// A libev watcher with the task that it runs.
template <typename Watcher>
struct WatchedTask {
  WatchedTask() {
    ev_init(&watcher,
            [](struct ev_loop*, Watcher* fired, int) { static_cast<WatchedTask*>(fired->data)->fire(); });
    watcher.data = this;
  }
  WatchedTask(const WatchedTask&) = delete;
  WatchedTask& operator=(const WatchedTask&) = delete;

  Watcher watcher{};
  EventLoop::Task fire;
};

void start_timer(struct ev_loop* events, ev_timer& timer, int64_t delay_ms) {
  ev_timer_stop(events, &timer);
  ev_now_update(events);
  ev_timer_set(&timer, static_cast<double>(std::max<int64_t>(delay_ms, 0)) / 1000, 0);
  ev_timer_start(events, &timer);
}

}  // namespace

struct EventLoop::State {
  State() {
    TENACE_CHECK(events != nullptr);
    hook_timer.fire = [this] { hook_timer_ms = INT64_MAX; };
    mail.fire = [this] {
      std::unique_lock lock(posting);
      const std::vector<Task> tasks = std::exchange(posted, {});
      lock.unlock();
      count(post_count);
      for (const Task& task : tasks) task();
    };
    ev_async_start(events, &mail.watcher);
  }

  ~State() {
    posted.clear();
    deferred.clear();
    follow_ups.clear();
    // A task can keep its own timer's owner alive, as a lingering stream's does.
    while (!running_timers.empty()) running_timers.front()->cancel();
    stream_commons.reset();
    for (auto& signal : signals) ev_signal_stop(events, &signal.watcher);
    ev_loop_destroy(events);
  }

  void begin_turn() {
    if (turn_start_us == 0) turn_start_us = stopwatch_us();
  }

  void count(uint64_t& events_of_kind) {
    begin_turn();
    ++events_of_kind;
  }

  // Returns whether the hook is due again at once.
  bool end_batch() {
    begin_turn();
    const int64_t deadline_ms = hook ? hook() : INT64_MAX;
    // By index, because a task may defer another.
    for (size_t i = 0; i < deferred.size(); ++i) std::exchange(deferred[i], nullptr)();
    deferred.clear();
    turn_times.add(std::exchange(turn_start_us, 0), stopwatch_us());
    if (deadline_ms == INT64_MAX) return false;
    const int64_t now_ms = system_clock().steady_ms();
    if (deadline_ms <= now_ms) return true;
    // A timer that is due earlier stays: a spare call of the hook costs less than setting it for each batch.
    if (deadline_ms < hook_timer_ms) {
      hook_timer_ms = deadline_ms;
      start_timer(events, hook_timer.watcher, deadline_ms - now_ms);
    }
    return false;
  }

  // Runs what is ready without waiting, and returns whether anything was.
  bool look() {
    const auto progress = [this] { return std::pair(event_count + post_count, hook_timer_ms); };
    const auto before = progress();
    ev_run(events, EVRUN_NOWAIT);
    serve_sources();
    return progress() != before;
  }

  void serve_sources() {
    // By index, because a source may destroy or wake another.
    for (size_t i = 0; i < awake.size(); ++i) {
      if (awake[i] == nullptr || !awake[i]->is_ready()) continue;
      count(event_count);
      awake[i]->idle_sleeps_ = 0;
      awake[i]->serve();
    }
    std::erase(awake, nullptr);
  }

  void sleep() {
    std::erase(awake, nullptr);
    for (Source* source : awake) source->ask_to_ring(true);
    if (std::ranges::none_of(awake, &Source::is_ready)) {
      std::erase_if(awake, [](Source* source) {
        source->awake_ = ++source->idle_sleeps_ < kSleepsBeforeSourceRests;
        return !source->awake_;
      });
      ev_run(events, EVRUN_ONCE);
    }
    for (Source* source : awake) {
      if (source != nullptr) source->ask_to_ring(false);
    }
    serve_sources();
  }

  struct ev_loop* const events = ev_loop_new(unsigned{EVBACKEND_EPOLL} | EVFLAG_NOENV | EVFLAG_NOTIMERFD);
  std::list<WatchedTask<ev_signal>> signals;
  std::function<int64_t()> hook;
  WatchedTask<ev_timer> hook_timer;
  int64_t hook_timer_ms = INT64_MAX;
  std::list<Timer*> running_timers;
  WatchedTask<ev_async> mail;
  std::mutex posting;
  std::vector<Task> posted;
  std::vector<Task> deferred;
  std::vector<Task> follow_ups;
  std::vector<Source*> awake;  // Null where one was destroyed.
  std::shared_ptr<StreamCommons> stream_commons;
  Spinner spinner{Spinner::kForNextCall};
  uint64_t event_count = 0;
  uint64_t post_count = 0;
  int64_t turn_start_us = 0;  // 0 between turns.
  TurnTimes turn_times;
  bool stopping = false;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  State& state = *state_;
  for (bool followed_up = false;;) {
    const bool due = state.end_batch();
    if (std::exchange(state.stopping, false)) return;
    const bool did_before = std::exchange(followed_up, !state.follow_ups.empty());
    if (followed_up) {
      state.count(state.post_count);
      for (const Task& task : std::exchange(state.follow_ups, {})) task();
      if (did_before) state.look();  // A chain of them must not shut events out.
    } else if (due) {
      state.look();
    } else {
      state.spinner.wait([&] { return state.look(); }, [&] { state.sleep(); });
    }
  }
}

void EventLoop::stop() {
  post([state = state_.get()] { state->stopping = true; });
}

void EventLoop::post(Task task) {
  {
    const std::lock_guard lock(state_->posting);
    state_->posted.push_back(std::move(task));
  }
  ev_async_send(state_->events, &state_->mail.watcher);
}

void EventLoop::defer(Task task) { state_->deferred.push_back(std::move(task)); }

void EventLoop::follow_up(Task task) { state_->follow_ups.push_back(std::move(task)); }

void EventLoop::after_each_batch(std::function<int64_t()> hook) { state_->hook = std::move(hook); }

std::shared_ptr<StreamCommons>& EventLoop::stream_commons() { return state_->stream_commons; }

uint64_t EventLoop::event_count() const { return state_->event_count; }

const TurnTimes& EventLoop::turn_times() const { return state_->turn_times; }

void EventLoop::on_signal(int signal, Task handler) {
  WatchedTask<ev_signal>& watched = state_->signals.emplace_back();
  watched.fire = [state = state_.get(), handler = std::move(handler)] {
    state->count(state->post_count);
    handler();
  };
  ev_signal_set(&watched.watcher, signal);
  ev_signal_start(state_->events, &watched.watcher);
}

Source::Source(EventLoop& loop) : loop_(*loop.state_) { wake(); }

Source::~Source() { std::ranges::replace(loop_.awake, this, static_cast<Source*>(nullptr)); }

void Source::wake() {
  idle_sleeps_ = 0;
  if (!std::exchange(awake_, true)) loop_.awake.push_back(this);
}

struct Timer::State {
  EventLoop::State& loop;
  WatchedTask<ev_timer> watched;
  EventLoop::Task task;
  std::list<Timer*>::iterator place;  // In running_timers, while there is a task.

  EventLoop::Task take_task() {
    ev_timer_stop(loop.events, &watched.watcher);
    if (task) loop.running_timers.erase(place);
    return std::exchange(task, nullptr);
  }
};

Timer::Timer(EventLoop& loop) : state_(new State{*loop.state_}) {
  state_->watched.fire = [state = state_.get()] {
    state->loop.count(state->loop.event_count);
    state->take_task()();
  };
}

Timer::~Timer() { cancel(); }

void Timer::start(int64_t delay_ms, EventLoop::Task task) {
  const EventLoop::Task replaced = state_->take_task();
  state_->task = std::move(task);
  state_->place = state_->loop.running_timers.insert(state_->loop.running_timers.end(), this);
  start_timer(state_->loop.events, state_->watched.watcher, delay_ms);
}

void Timer::cancel() { state_->take_task(); }

// libev tells the kernel only of the net change over a batch, so waiting again costs no system call.
struct Watch::Direction {
  Direction(EventLoop::State& loop, int descriptor, int events) : loop(loop) {
    ev_io_set(&watched.watcher, descriptor, events);
    watched.fire = [this] {
      ev_io_stop(this->loop.events, &watched.watcher);
      this->loop.count(this->loop.event_count);
      std::exchange(task, nullptr)();
    };
  }
  ~Direction() { ev_io_stop(loop.events, &watched.watcher); }

  void await(EventLoop::Task next) {
    task = std::move(next);
    ev_io_start(loop.events, &watched.watcher);
  }

  EventLoop::State& loop;
  WatchedTask<ev_io> watched;
  EventLoop::Task task;
};

Watch::Watch(EventLoop& loop, int descriptor)
    : reading_(std::make_unique<Direction>(*loop.state_, descriptor, EV_READ)),
      writing_(std::make_unique<Direction>(*loop.state_, descriptor, EV_WRITE)) {}

Watch::~Watch() = default;

void Watch::when_readable(EventLoop::Task task) { reading_->await(std::move(task)); }
void Watch::when_writable(EventLoop::Task task) { writing_->await(std::move(task)); }

}  // namespace tenace
