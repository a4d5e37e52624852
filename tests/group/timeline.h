#pragma once

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/random.h"
#include "support/fakes.h"

namespace tenace::group_sim {

// What all parts of one run share: chance, time, the events to come, the trace and the verdict.
class Timeline {
 public:
  Timeline(ManualClock& clock, Random& random, bool tracing)
      : random(random), clock_(clock), tracing_(tracing) {}

  const Clock& clock() const { return clock_; }
  int64_t now_ms() const { return clock_.steady_ms(); }
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random.below(static_cast<uint64_t>(most - least + 1)));
  }
  bool chance(int percent) { return between(0, 99) < percent; }
  template <typename T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[random.below(values.size())];
  }

  // Events of the same millisecond run in the order of these calls.
  void at(int64_t ms, std::function<void()> event) {
    events_.push_back({ms, ++sequence_, std::move(event)});
    std::ranges::push_heap(events_, std::greater());
  }
  void after(int64_t ms, std::function<void()> event) { at(now_ms() + ms, std::move(event)); }
  int64_t next_ms() const { return events_.empty() ? INT64_MAX : events_.front().ms; }

  // Moves the clock to the next event, and runs it.
  void step() {
    std::ranges::pop_heap(events_, std::greater());
    const Event event = std::move(events_.back());
    events_.pop_back();
    clock_.advance_ms(std::max<int64_t>(0, event.ms - now_ms()));
    event.run();
  }
  // False if the time ran out first, or something is wrong.
  bool run_until(const std::function<bool()>& finished, int64_t limit_ms) {
    const int64_t end_ms = now_ms() + limit_ms;
    while (ok() && !finished()) {
      if (next_ms() > end_ms) {
        clock_.advance_ms(end_ms - now_ms());
        return false;
      }
      step();
    }
    return ok();
  }
  void run_for(int64_t ms) {
    run_until([] { return false; }, ms);
  }
  void cancel_all() { events_.clear(); }

  bool tracing() const { return tracing_; }
  void trace(const std::string& line) const {
    fmt::print("{:>8} ms  {}\n", now_ms(), line);
    std::fflush(stdout);
  }
  // Only the first counts.
  void object(std::string violation) {
    if (ok()) violation_ = std::move(violation);
  }
  void explain(const std::string& details) { violation_ += details; }
  bool ok() const { return violation_.empty(); }
  const std::string& violation() const { return violation_; }

  Random& random;
  std::map<std::string, uint64_t, std::less<>> tally;

 private:
  struct Event {
    int64_t ms;
    uint64_t sequence;
    std::function<void()> run;

    bool operator>(const Event& other) const {
      return std::tie(ms, sequence) > std::tie(other.ms, other.sequence);
    }
  };

  ManualClock& clock_;
  const bool tracing_;
  std::vector<Event> events_;
  uint64_t sequence_ = 0;
  std::string violation_;
};

#define GROUP_TRACE(timeline, ...) \
  ((timeline).tracing() ? (timeline).trace(fmt::format(__VA_ARGS__)) : void())

}  // namespace tenace::group_sim
