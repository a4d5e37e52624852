#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "base/clock.h"
#include "engine/queue/messages.h"
#include "engine/timers/timers.h"
#include "engine/work/unit_of_work.h"

namespace tenace::core {

// The units of work that outlast a call, apart from connections: active, prepared or ending. It is also the
// one place where any unit of work ends.
class WorkTable {
 public:
  WorkTable(const Catalog& catalog, Messages& messages, Store& store, Budget& budget, Timers& timers,
            const Clock& clock)
      : catalog_(catalog),
        messages_(messages),
        store_(store),
        budget_(budget),
        timers_(timers),
        clock_(clock) {}

  // A reference lasts until the work is over.
  UnitOfWork& begin() { return enlist({}); }
  // For a call's own work that turns out to outlast it.
  UnitOfWork& enlist(UnitOfWork work);
  UnitOfWork& current(WorkOwner& owner) {
    if (owner.current == nullptr) {
      owner.current = &begin();
      owner.started_wall_ms = clock_.wall_ms();
    }
    return *owner.current;
  }
  // The owner's next call under syncpoint begins another.
  UnitOfWork& detach(WorkOwner& owner);
  WorkId id_of(UnitOfWork& work);

  // Fails with 2024 if the owner's work cannot grow, and with 2072 if it has none and may begin none.
  Status check_room(const WorkOwner& owner) const;
  // If the work is still open after kHardenDelayMs, the log counts a backout for each of its gets, so that a
  // crash raises their BackoutCount. No get waits for that, and work that ends sooner costs nothing.
  void harden_soon(UnitOfWork& work);
  // Undoes the puts since the savepoint.
  void roll_back(UnitOfWork& work, const Savepoint& savepoint);

  // Others see the outcome only once it is durable. Work that touches no log is over when these return, and
  // they return null. Otherwise they return it as it waits in the table, and the caller may set its `done`.
  // `work` need not be from begin(); either way it must not be used again.
  UnitOfWork* commit(UnitOfWork& work, std::vector<StateChange> changes = {});
  UnitOfWork* back_out(UnitOfWork& work, std::vector<StateChange> changes = {});
  // For what they return: runs `done` when the work is over, which may be now.
  static void then(UnitOfWork* ending, std::function<void()> done);

  // Makes the work in doubt under `name`, and returns the change that makes it so over a restart. It fails,
  // and changes nothing, if the work holds a put or the name is taken.
  Result<StateChange> prepare(UnitOfWork& work, const std::string& name);
  // For an XA branch: its persistent puts enter the log and stay hidden. `record` is given their numbers and
  // those of its persistent gets, and makes the change by which a restart knows them. What this returns is as
  // for commit(), but `work` lasts.
  using Recorder =
      std::function<StateChange(std::vector<MessageNumber> puts, std::vector<MessageNumber> gets)>;
  UnitOfWork* prepare_with_puts(UnitOfWork& work, const Recorder& record);
  // What a restart found. The caller adds its messages.
  UnitOfWork& restore_prepared();
  UnitOfWork& restore_prepared(const std::string& name);
  // For a branch, once it has its messages: the counts that the log has include its backout.
  void restore_hardened(UnitOfWork& work);
  bool is_prepared(WorkId id) const {
    const auto found = units_.find(id);
    return found != units_.end() && found->second.state == UnitOfWork::State::kPrepared;
  }
  // Null if nothing is in doubt under that name.
  const UnitOfWork* find_prepared(const std::string& name) const;
  // Commits or backs out. If nothing is in doubt under that name it logs only the change.
  UnitOfWork* resolve(const std::string& name, bool commit, StateChange change);

 private:
  UnitOfWork* end(UnitOfWork& work, bool commits, Transaction transaction);
  void finish(UnitOfWork& work, bool commits);
  // Adds the work's non-persistent messages to their queues' counts, or takes them off, if it is prepared.
  void count_in_doubt(const UnitOfWork& work, int step);
  std::vector<Slot> puts_to_log(const UnitOfWork& work);
  std::vector<Slot> logged_gets(const UnitOfWork& work, size_t first = 0);
  std::vector<Slot> backouts_to_log(UnitOfWork& work);
  void harden();

  const Catalog& catalog_;
  Messages& messages_;
  Store& store_;
  Budget& budget_;
  Timers& timers_;
  const Clock& clock_;
  Wakeup hardening_{timers_, [this] { harden(); }};
  std::unordered_map<WorkId, UnitOfWork> units_;
  std::map<std::string, UnitOfWork*> prepared_;
  WorkId last_id_ = 0;
};

}  // namespace tenace::core
