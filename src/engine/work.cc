#include "engine/work.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/messages.h"
#include "engine/queues.h"
#include "engine/triggers.h"

namespace tenace::core {
namespace {

void drop_message(State& state, Slot slot) {
  LocalQueue& queue = state.queue_of(slot);
  unlink_message(state, slot);
  release_slot(state, slot);
  collect_if_unused(state, queue);
}

// A temporary queue can be deleted under uncommitted work, and then its messages have nowhere to appear.
void announce(State& state, LocalQueue& queue, Slot slot) {
  if (queue.deleted) {
    if (state.entry(slot).available()) drop_message(state, slot);
    return;
  }
  stir(state, queue);
  trigger_channel(state, queue);
}

void apply_commit(State& state, const UnitOfWork& work) {
  for (const Slot slot : work.puts) {
    LocalQueue& queue = state.queue_of(slot);
    queue.messages.unstage(slot);
    announce(state, queue, slot);
  }
  for (const Slot slot : work.gets) drop_message(state, slot);
}

void apply_backout(State& state, const UnitOfWork& work) {
  for (const Slot slot : work.gets) {
    if (state.entry(slot).staged) continue;
    ++state.entry(slot).work_or_backouts;
    LocalQueue& queue = state.queue_of(slot);
    queue.co_op_marks.erase(slot);
    for (Handle* watcher : queue.watchers) watcher->marked.erase(slot);
    restore_message(state, slot);
  }
  for (const Slot slot : work.puts) drop_message(state, slot);
}

void end_work(State& state, UnitOfWork work, Transaction transaction,
              void (*apply)(State&, const UnitOfWork&), std::function<void()> done) {
  auto finish = [&state, work = std::move(work), apply, done = std::move(done)] {
    apply(state, work);
    send_triggers(state, work.triggers);
    if (done) done();
  };
  if (transaction.empty()) {
    finish();
  } else {
    state.store.commit(std::move(transaction), std::move(finish));
  }
}

// The persistent gets of messages that were committed before this unit of work.
std::vector<Slot> logged_gets(State& state, const UnitOfWork& work) {
  std::vector<Slot> slots;
  for (const Slot slot : work.gets) {
    if (state.entry(slot).persistent && !state.entry(slot).staged) slots.push_back(slot);
  }
  return slots;
}

}  // namespace

void commit_work(State& state, UnitOfWork work, std::function<void()> done,
                 std::vector<StateChange> changes) {
  Transaction transaction;
  transaction.changes = std::move(changes);
  transaction.removes = logged_gets(state, work);
  for (const Slot slot : work.puts) {
    if (state.entry(slot).persistent && !state.entry(slot).taken) transaction.adds.push_back(slot);
  }
  end_work(state, std::move(work), std::move(transaction), apply_commit, std::move(done));
}

bool commit_if_unlogged(State& state, const UnitOfWork& work) {
  const auto is_persistent = [&](Slot slot) -> bool { return state.entry(slot).persistent; };
  if (std::ranges::any_of(work.puts, is_persistent) || std::ranges::any_of(work.gets, is_persistent))
    return false;
  apply_commit(state, work);
  send_triggers(state, work.triggers);
  return true;
}

void back_out_work(State& state, UnitOfWork work, std::function<void()> done,
                   std::vector<StateChange> changes) {
  Transaction transaction;
  transaction.changes = std::move(changes);
  transaction.backouts = logged_gets(state, work);
  end_work(state, std::move(work), std::move(transaction), apply_backout, std::move(done));
}

UnitOfWork take_work(Connection& connection, bool backing_out) {
  for (auto& [id, handle] : connection.handles) {
    if (backing_out && handle.progress_before_work) {
      std::tie(handle.putting, handle.getting) = *handle.progress_before_work;
    }
    handle.progress_before_work.reset();
  }
  return std::exchange(connection.work, {});
}

Status check_work_room(const State& state, const Connection& connection) {
  const auto limit = static_cast<size_t>(state.catalog.queue_manager().number(MQIA_MAX_UNCOMMITTED_MSGS));
  if (connection.request.internal || connection.work.size() < limit) return {};
  return Error{
      MQRC_SYNCPOINT_LIMIT_REACHED,
      fmt::format("the unit of work already holds MAXUMSGS({}) messages. Commit more often, or raise "
                  "the limit with ALTER QMGR",
                  limit)};
}

void unstage_puts(State& state, UnitOfWork& work, size_t count) {
  for (; work.puts.size() > count; work.puts.pop_back()) drop_message(state, work.puts.back());
}

void restore_message(State& state, Slot slot) {
  LocalQueue& queue = state.queue_of(slot);
  queue.messages.set_taken(slot, false);
  announce(state, queue, slot);
}

}  // namespace tenace::core
