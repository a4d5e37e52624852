#pragma once

#include <array>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "engine/common/completions.h"
#include "engine/history_entry.h"
#include "store/store.h"

namespace tenace::core {

// The oldest entries go when those of operators, or those of programs and the queue manager, exceed these.
inline constexpr size_t kMaxOperatorHistoryBytes = 1 << 20;
inline constexpr size_t kMaxProgramHistoryBytes = 256 << 10;

// Who changed what. An entry is durable state, and is written in the transaction of its change.
class History {
 public:
  using Listener = std::function<void(const HistoryEntry&)>;

  // While it lasts, changes are those of its actor. That is made only if there is a change.
  class Scope {
   public:
    Scope(History& history, std::function<Actor()> actor)
        : history_(history), actor_(std::move(actor)), outer_(std::exchange(history.scope_, this)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { history_.scope_ = outer_; }

    // Whether a definition was saved, erased or cleared.
    bool has_recorded() const { return has_recorded_; }

   private:
    friend class History;
    History& history_;
    const std::function<Actor()> actor_;
    Scope* const outer_;
    mutable bool has_recorded_ = false;
  };

  History(Completions& completions, const Clock& clock) : completions_(completions), clock_(clock) {}

  // Told from poll(), once the entry is durable.
  void add_listener(Listener listener) { listeners_.push_back(std::move(listener)); }
  // In the order of their keys.
  void load(std::string_view key, std::string_view value);

  bool operator_is_acting() const { return scope_ != nullptr && scope_->actor_().is_operator(); }
  // Gives the entry its number, time and actor, hides its secrets, and adds it to `changes`. A change that
  // leaves the definition as it was gets no entry. `cause` explains one that the queue manager makes.
  void record(HistoryEntry change, std::vector<StateChange>& changes, std::string_view cause = "");

  // The oldest entry whose number is above this one.
  std::optional<HistoryEntry> after(uint64_t number) const;

 private:
  struct Stored {
    uint64_t number;
    std::string bytes;
  };
  struct Lane {
    std::deque<Stored> entries;
    size_t bytes = 0;
  };

  Lane& append(bool by_operator, Stored stored);

  Completions& completions_;
  const Clock& clock_;
  std::array<Lane, 2> lanes_;  // The second is the operators'.
  uint64_t last_number_ = 0;
  Scope* scope_ = nullptr;
  std::vector<Listener> listeners_;
};

}  // namespace tenace::core
