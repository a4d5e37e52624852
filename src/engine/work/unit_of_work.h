#pragma once

#include <functional>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "engine/calls.h"
#include "engine/queue/entry.h"

namespace tenace::core {

// Puts and gets that take effect together or not at all. A call outside syncpoint has one of its own.
struct UnitOfWork {
  enum class State : uint8_t { kActive, kPrepared, kEnding };
  using Slots = boost::container::small_vector<Slot, 2>;  // Most units have one, and so allocate nothing.

  WorkId id = 0;  // Given when it is first needed.
  State state = State::kActive;
  bool listed = false;          // In the WorkTable.
  bool doomed = false;          // A commit backs out, as after the failure of an asynchronous persistent put.
  bool must_wait_turn = false;  // It takes effect after every earlier commit, even if it logs nothing.
  bool hardens = false;         // It has gets that a crash would back out under a program.
  Slots puts;
  Slots gets;
  size_t hardened = 0;              // For this many of `gets` the log counts a backout already.
  std::vector<Slot> prepared_puts;  // Those of `puts` that its prepare has added to the log.
  size_t uncounted = 0;             // Puts that MAXUMSGS leaves out: stream copies and shared bodies.

  // What other parts hang on its end. The first may add gets; the last runs once the outcome is durable.
  std::vector<std::function<void(UnitOfWork&)>> before_commit;
  std::vector<std::function<void()>> before_backout;
  std::vector<std::function<void(bool committed)>> after_end;
  std::function<void()> done;

  size_t size() const { return puts.size() + gets.size() - uncounted; }
  bool is_empty() const { return puts.empty() && gets.empty() && !doomed; }
};

// How far a unit of work had got. A call that fails half way goes back to it.
struct Savepoint {
  explicit Savepoint(const UnitOfWork& work)
      : puts(work.puts.size()),
        uncounted(work.uncounted),
        before_commit(work.before_commit.size()),
        after_end(work.after_end.size()) {}

  size_t puts;
  size_t uncounted;
  size_t before_commit;
  size_t after_end;
};

// A connection's link to its work.
struct WorkOwner {
  ConnectionId connection = 0;
  bool unlimited = false;         // By MAXUMSGS.
  bool is_coordinated = false;    // By a transaction manager, so it begins no work of its own.
  bool is_in_branch = false;      // `current` is an XA branch's.
  UnitOfWork* current = nullptr;  // Under syncpoint; null until there is some.
  UnitOfWork* held = nullptr;     // See GetRequest::hold_above.
  int64_t started_wall_ms = 0;    // Of `current`, unless that is a branch's.
};

}  // namespace tenace::core
