#include "engine/replies.h"

namespace tenace::core {

Result<Connection*> find_connection(State& state, ConnectionId id) {
  const auto found = state.connections.find(id);
  if (found == state.connections.end() || found->second.ending) {
    return Error{MQRC_CONNECTION_BROKEN, "the connection has ended"};
  }
  return &found->second;
}

Result<Handle*> find_handle(Connection& connection, HandleId id) {
  const auto found = connection.handles.find(id);
  if (found == connection.handles.end()) {
    return Error{MQRC_HOBJ_ERROR, "the object handle is not open on this connection"};
  }
  return &found->second;
}

void count_outcome(State& state, const Outcome& outcome) {
  if (outcome.failed()) ++state.counters.failed_calls[outcome.reason];
}

void log_refusal(State& state, std::string_view id, const std::string& text) {
  const int64_t now_ms = state.clock.steady_ms();
  if (state.logged_at_ms.size() >= kMaxRememberedLogEntries) state.logged_at_ms.clear();
  const auto [logged, is_new] = state.logged_at_ms.try_emplace(text, now_ms);
  if (!is_new && now_ms - logged->second < kRepeatLogIntervalMs) return;
  logged->second = now_ms;
  state.logger.warning(id, text);
}

std::string describe_caller(const Connection& connection) {
  const ConnectRequest& request = connection.request;
  return "application '" + request.application + "' (user '" + request.principal.user + "'" +
         (request.channel.empty() ? "" : ", channel " + request.channel) + ")";
}

std::function<void()> succeed_later(State& state, ConnectionId connection, Done done) {
  return [&state, connection, done = std::move(done)] {
    answer_if_connected(state, connection, done, Outcome());
  };
}

}  // namespace tenace::core
