#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>

#include "base/clock.h"
#include "engine/common/budget.h"

namespace tenace::core {

// All that the engine does at a time of its own choosing: one index of what is due when, and the long jobs
// that run a slice in each turn. It must outlive its wakeups.
class Timers {
 public:
  // One moment at which a function is called, from ring_due().
  class Wakeup {
   public:
    // `ring` may set the wakeup again, or destroy it.
    Wakeup(Timers& timers, std::function<void()> ring) : timers_(timers), ring_(std::move(ring)) {}
    Wakeup(const Wakeup&) = delete;
    Wakeup& operator=(const Wakeup&) = delete;
    ~Wakeup() { cancel(); }

    void set_steady(int64_t due_ms) { set(timers_.steady_, due_ms); }
    // It follows the wall clock's jumps.
    void set_wall(int64_t due_ms) { set(timers_.wall_, due_ms); }
    void cancel();
    bool is_set() const { return index_ != nullptr; }
    // On its own clock; INT64_MAX if it is not set.
    int64_t due_ms() const { return is_set() ? place_->first : INT64_MAX; }

   private:
    friend class Timers;
    using Index = std::multimap<int64_t, Wakeup*>;

    void set(Index& index, int64_t due_ms);

    Timers& timers_;
    std::function<void()> ring_;
    Index* index_ = nullptr;
    Index::iterator place_;
  };

  // Works until it is finished, which it returns, or until the budget is exhausted. One that has to wait for
  // the disk finishes, and is started again by the read.
  using Task = std::function<bool()>;

  Timers(const Clock& clock, Budget& budget) : clock_(clock), budget_(budget) {}

  int64_t now_ms() const { return clock_.steady_ms(); }

  // Its first slice runs in the next run_tasks().
  void start(Task task) { tasks_.push_back(std::move(task)); }
  bool has_tasks() const { return !tasks_.empty(); }

  // Both stop when the budget is exhausted.
  void ring_due();
  void run_tasks();

  // When either is next needed, on the steady clock.
  int64_t next_due_ms() const;

 private:
  void ring_due(Wakeup::Index& index, int64_t now_ms);

  const Clock& clock_;
  Budget& budget_;
  Wakeup::Index steady_;
  Wakeup::Index wall_;
  std::deque<Task> tasks_;
};

using Wakeup = Timers::Wakeup;

}  // namespace tenace::core
