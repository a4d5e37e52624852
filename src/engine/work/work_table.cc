#include "engine/work/work_table.h"

#include <ranges>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "engine/common/limits.h"

namespace tenace::core {

WorkId WorkTable::id_of(UnitOfWork& work) {
  while (work.id == 0) {
    if (!units_.contains(++last_id_)) work.id = last_id_;
  }
  return work.id;
}

UnitOfWork& WorkTable::enlist(UnitOfWork work) {
  TENACE_CHECK(!work.listed);
  work.listed = true;
  const WorkId id = id_of(work);
  return units_.try_emplace(id, std::move(work)).first->second;
}

UnitOfWork& WorkTable::detach(WorkOwner& owner) {
  UnitOfWork& work = current(owner);
  owner.current = nullptr;
  return work;
}

Status WorkTable::check_room(const WorkOwner& owner) const {
  if (owner.is_coordinated && owner.current == nullptr) {
    return Error{
        MQRC_SYNCPOINT_NOT_AVAILABLE,
        "the connection is a transaction manager's, and is in no transaction. Begin one, or make the call "
        "outside syncpoint"};
  }
  const auto limit = static_cast<size_t>(catalog_.queue_manager().number(MQIA_MAX_UNCOMMITTED_MSGS));
  if (owner.unlimited || owner.current == nullptr || owner.current->size() < limit) return {};
  return Error{
      MQRC_SYNCPOINT_LIMIT_REACHED,
      fmt::format("the unit of work already holds MAXUMSGS({}) messages. Commit more often, or raise "
                  "the limit with ALTER QMGR",
                  limit)};
}

void WorkTable::roll_back(UnitOfWork& work, const Savepoint& savepoint) {
  TENACE_CHECK(work.state == UnitOfWork::State::kActive && savepoint.puts <= work.puts.size());
  for (; work.puts.size() > savepoint.puts; work.puts.pop_back()) messages_.drop(work.puts.back());
  work.uncounted = savepoint.uncounted;
  work.before_commit.resize(savepoint.before_commit);
  work.after_end.resize(savepoint.after_end);
}

// The gets of messages that the log has, or will have before this work.
std::vector<Slot> WorkTable::logged_gets(const UnitOfWork& work, size_t first) {
  std::vector<Slot> slots;
  for (const Slot slot : std::span(work.gets).subspan(first)) {
    const Entry& entry = messages_.entry(slot);
    TENACE_CHECK(entry.taken);
    if (entry.persistent && !entry.is_staged_by(work.id)) slots.push_back(slot);
  }
  return slots;
}

std::vector<Slot> WorkTable::backouts_to_log(UnitOfWork& work) {
  return logged_gets(work, std::exchange(work.hardened, work.gets.size()));
}

void WorkTable::harden_soon(UnitOfWork& work) {
  work.hardens = true;
  if (!hardening_.is_set()) hardening_.set_steady(timers_.now_ms() + kHardenDelayMs);
}

void WorkTable::harden() {
  Transaction transaction;
  for (auto& [id, work] : units_) {
    if (!std::exchange(work.hardens, false) || work.state != UnitOfWork::State::kActive) continue;
    const std::vector<Slot> slots = backouts_to_log(work);
    // Its backout may have nothing more to log, and must not be answered before the counts are durable.
    work.must_wait_turn = true;
    transaction.backouts.insert(transaction.backouts.end(), slots.begin(), slots.end());
  }
  if (!transaction.empty()) store_.commit(std::move(transaction), [] {});
}

std::vector<Slot> WorkTable::puts_to_log(const UnitOfWork& work) {
  std::vector<Slot> slots;
  for (const Slot slot : work.puts) {
    const Entry& entry = messages_.entry(slot);
    TENACE_CHECK(entry.is_staged_by(work.id));
    if (entry.persistent && !entry.taken) slots.push_back(slot);
  }
  return slots;
}

void WorkTable::count_in_doubt(const UnitOfWork& work, int step) {
  if (work.state != UnitOfWork::State::kPrepared) return;
  const auto count = [&](Slot slot) {
    if (!messages_.entry(slot).persistent) messages_.queue_of(slot).non_persistent_in_doubt += step;
  };
  for (const Slot slot : work.puts) count(slot);
  for (const Slot slot : work.gets) {
    if (!messages_.entry(slot).staged) count(slot);
  }
}

UnitOfWork* WorkTable::commit(UnitOfWork& work, std::vector<StateChange> changes) {
  count_in_doubt(work, -1);
  for (const auto& hook : work.before_commit) hook(work);
  Transaction transaction{.removes = logged_gets(work), .changes = std::move(changes)};
  if (work.state == UnitOfWork::State::kActive) transaction.adds = puts_to_log(work);
  // A retained publication can replace one of the same work.
  for (const Slot slot : work.prepared_puts) {
    if (messages_.entry(slot).taken) transaction.removes.push_back(slot);
  }
  return end(work, true, std::move(transaction));
}

UnitOfWork* WorkTable::back_out(UnitOfWork& work, std::vector<StateChange> changes) {
  count_in_doubt(work, -1);
  for (const auto& hook : work.before_backout) hook();
  return end(
      work, false,
      {.removes = work.prepared_puts, .backouts = backouts_to_log(work), .changes = std::move(changes)});
}

UnitOfWork* WorkTable::end(UnitOfWork& work, bool commits, Transaction transaction) {
  TENACE_CHECK(work.state != UnitOfWork::State::kEnding);
  work.state = UnitOfWork::State::kEnding;
  if (transaction.empty() && !work.must_wait_turn) {
    finish(work, commits);
    return nullptr;
  }
  UnitOfWork* ending = work.listed ? &work : &enlist(std::move(work));
  store_.commit(std::move(transaction), [this, id = ending->id, commits] { finish(units_.at(id), commits); });
  return ending;
}

void WorkTable::finish(UnitOfWork& work, bool commits) {
  if (commits) {
    for (const Slot slot : work.puts) {
      budget_.spend_on_look();
      messages_.commit_put(slot);
    }
    for (const Slot slot : work.gets) messages_.drop(slot);
  } else {
    for (const Slot slot : work.gets) {
      Entry& entry = messages_.entry(slot);
      if (entry.staged) continue;
      messages_.queue_of(slot).statistics.tally.add(counts::kBackedOutGets);
      if (entry.work_or_backouts < INT32_MAX) ++entry.work_or_backouts;
      // A selector can ask for the count, so each has to look again.
      entry.skipped = true;
      messages_.put_back(slot);
    }
    // Backwards, because a shared body was put before its copies.
    for (const Slot slot : std::views::reverse(work.puts)) {
      messages_.queue_of(slot).statistics.tally.add(counts::kBackedOutPuts);
      messages_.drop(slot);
    }
  }
  for (const auto& hook : work.after_end) hook(commits);
  const std::function<void()> done = std::move(work.done);
  if (work.listed) units_.erase(WorkId{work.id});
  if (done) done();
}

void WorkTable::then(UnitOfWork* ending, std::function<void()> done) {
  if (ending == nullptr) return done();
  ending->done = std::move(done);
}

Result<StateChange> WorkTable::prepare(UnitOfWork& work, const std::string& name) {
  TENACE_CHECK(work.listed && work.state == UnitOfWork::State::kActive);
  if (!work.puts.empty() || prepared_.contains(name)) {
    return Error{MQRC_UOW_ENLISTMENT_ERROR,
                 fmt::format("the work of {} holds a put, or earlier work is still in doubt", name)};
  }
  work.state = UnitOfWork::State::kPrepared;
  count_in_doubt(work, 1);
  prepared_.emplace(name, &work);
  StateChange change{StateKind::kInDoubt, name, ""};
  ByteWriter out(*change.value);
  for (const Slot slot : logged_gets(work)) out.u64(store_.number(slot));
  return change;
}

UnitOfWork* WorkTable::prepare_with_puts(UnitOfWork& work, const Recorder& record) {
  TENACE_CHECK(work.listed && work.state == UnitOfWork::State::kActive);
  const auto numbers_of = [&](const std::vector<Slot>& slots) {
    std::vector<MessageNumber> numbers;
    for (const Slot slot : slots) numbers.push_back(store_.number(slot));
    return numbers;
  };
  work.state = UnitOfWork::State::kPrepared;
  count_in_doubt(work, 1);
  work.prepared_puts = puts_to_log(work);
  return end(begin(), true,
             {.adds = work.prepared_puts,
              .backouts = backouts_to_log(work),
              .changes = {record(numbers_of(work.prepared_puts), numbers_of(logged_gets(work)))}});
}

UnitOfWork& WorkTable::restore_prepared() {
  UnitOfWork& work = begin();
  work.state = UnitOfWork::State::kPrepared;
  return work;
}

UnitOfWork& WorkTable::restore_prepared(const std::string& name) {
  UnitOfWork& work = restore_prepared();
  TENACE_CHECK(prepared_.emplace(name, &work).second);
  return work;
}

void WorkTable::restore_hardened(UnitOfWork& work) {
  work.hardened = work.gets.size();
  for (const Slot slot : work.gets) {
    Entry& entry = messages_.entry(slot);
    if (entry.backout_count() > 0) --entry.work_or_backouts;
  }
}

const UnitOfWork* WorkTable::find_prepared(const std::string& name) const {
  const auto found = prepared_.find(name);
  return found == prepared_.end() ? nullptr : found->second;
}

UnitOfWork* WorkTable::resolve(const std::string& name, bool commits, StateChange change) {
  const auto prepared = prepared_.extract(name);
  UnitOfWork& work = prepared ? *prepared.mapped() : begin();
  std::vector<StateChange> changes{{StateKind::kInDoubt, name, std::nullopt}, std::move(change)};
  return commits ? commit(work, std::move(changes)) : back_out(work, std::move(changes));
}

}  // namespace tenace::core
