#include <algorithm>

#include "engine/handles.h"
#include "engine/replies.h"
#include "engine/work.h"

// MQCONN, MQDISC, MQCMIT and MQBACK, and connections that end without them.
namespace tenace {
namespace core {
namespace {

void close_all_handles(State& state, Connection& connection) {
  while (!connection.handles.empty()) close_handle(state, connection, connection.handles.begin()->second);
}

void commit_connection(State& state, Connection& connection, Done done) {
  const bool doomed = connection.work.doomed;
  auto finish = [&state, id = connection.id, doomed, done = std::move(done)] {
    answer_if_connected(state, id, done, doomed ? Outcome::warning(MQRC_BACKED_OUT) : Outcome());
  };
  if (doomed) return back_out_work(state, take_work(connection, true), std::move(finish));
  commit_work(state, take_work(connection, false), std::move(finish));
}

}  // namespace
}  // namespace core

Result<ConnectionId> Engine::connect(ConnectRequest request) {
  Status admitted = core::check_not_quiescing(*state_, !request.internal);
  if (admitted.ok()) {
    admitted = core::require_rights(*state_, request.principal,
                                    {ObjectType::kQueueManager, state_->catalog.name(), kConnectRight});
  }
  core::count_outcome(*state_, admitted);
  TENACE_TRY(admitted);
  const ConnectionId id = ++state_->last_connection_id;
  state_->connections.emplace(id, core::Connection{id, std::move(request)});
  return id;
}

void Engine::disconnect(ConnectionId connection, Done done) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  if (!found.ok()) return core::answer(*state_, connection, std::move(done), Outcome(found.error()));
  (*found)->ending = true;
  core::commit_connection(*state_, **found, [this, connection, done = std::move(done)](Outcome outcome) {
    state_->connections.erase(connection);
    if (done) done(std::move(outcome));
  });
  core::close_all_handles(*state_, **found);
}

void Engine::abandon(ConnectionId connection) {
  if (const auto found = state_->connections.find(connection); found != state_->connections.end()) {
    core::close_all_handles(*state_, found->second);
    core::back_out_work(*state_, core::take_work(found->second, true), {});
    state_->connections.erase(found);
  }
  state_->completions.cancel(connection);
}

bool Engine::stop_connection(ConnectionId connection) {
  const auto found = state_->connections.find(connection);
  if (found == state_->connections.end()) return false;
  std::function<void()> on_ended = std::move(found->second.request.on_ended);
  abandon(connection);
  if (on_ended) state_->completions.add(connection, std::move(on_ended));
  return true;
}

void Engine::commit(ConnectionId connection, Done done) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  if (!found.ok()) return core::answer(*state_, connection, std::move(done), Outcome(found.error()));
  core::commit_connection(*state_, **found, std::move(done));
}

void Engine::backout(ConnectionId connection, Done done) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  if (!found.ok()) return core::answer(*state_, connection, std::move(done), Outcome(found.error()));
  core::back_out_work(*state_, core::take_work(**found, true),
                      core::succeed_later(*state_, connection, done));
}

size_t Engine::application_connection_count() const {
  return std::ranges::count_if(state_->connections,
                               [](const auto& entry) { return !entry.second.request.internal; });
}

}  // namespace tenace
