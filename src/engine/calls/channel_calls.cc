#include "engine/calls/channel_calls.h"

namespace tenace::core {

StateChange ChannelCalls::apply(ChannelChange change) {
  if (change.value) {
    state_[change.key] = *change.value;
  } else {
    state_.erase(change.key);
  }
  return {StateKind::kChannel, std::move(change.key), std::move(change.value)};
}

void ChannelCalls::save(ChannelChange change, Done done) {
  WorkTable::then(work_.commit(work_.begin(), {apply(std::move(change))}),
                  completions_.succeed_later(0, std::move(done)));
}

void ChannelCalls::commit(ConnectionId id, ChannelChange change, Done done) {
  const Result<Connection*> connection = connections_.find(id);
  if (!connection.ok()) return completions_.answer(id, std::move(done), Outcome(connection.error()));
  WorkTable::then(work_.commit(work_.detach((*connection)->owner), {apply(std::move(change))}),
                  completions_.succeed_later(id, std::move(done)));
}

void ChannelCalls::prepare(ConnectionId id, const std::string& name, ChannelChange change, Done done) {
  const Result<Connection*> connection = connections_.find(id);
  Result<StateChange> in_doubt =
      connection.ok() ? work_.prepare(work_.current((*connection)->owner), name) : connection.error();
  if (!in_doubt.ok()) return completions_.answer(id, std::move(done), Outcome(in_doubt.error()));
  work_.detach((*connection)->owner);
  WorkTable::then(work_.commit(work_.begin(), {std::move(*in_doubt), apply(std::move(change))}),
                  completions_.succeed_later(id, std::move(done)));
}

void ChannelCalls::resolve(const std::string& name, bool commit, ChannelChange change, Done done) {
  WorkTable::then(work_.resolve(name, commit, apply(std::move(change))),
                  completions_.succeed_later(0, std::move(done)));
}

}  // namespace tenace::core
