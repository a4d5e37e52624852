#pragma once

#include <functional>
#include <string>
#include <type_traits>

#include "engine/state.h"

// Finding the subject of a call, and answering it.
namespace tenace::core {

Result<Connection*> find_connection(State& state, ConnectionId id);
Result<Handle*> find_handle(Connection& connection, HandleId id);

void count_outcome(State& state, const Outcome& outcome);

// Logs a warning, unless the same one was logged a moment ago.
void log_refusal(State& state, std::string_view id, const std::string& text);
// "application 'payroll' (user 'ann')"
std::string describe_caller(const Connection& connection);

// Queues `done(reply)` for poll(). `Reply` is an Outcome or has one.
template <typename Reply>
void answer(State& state, ConnectionId connection, std::function<void(Reply)> done,
            std::remove_cvref_t<Reply>&& reply) {
  if constexpr (std::is_same_v<Reply, Outcome>) {
    count_outcome(state, reply);
  } else {
    count_outcome(state, reply.outcome);
  }
  if (!done) return;
  state.completions.add(connection, std::move(done), std::move(reply));
}

// The same, for a call that had to wait: its connection may have been abandoned since.
template <typename Reply>
void answer_if_connected(State& state, ConnectionId connection, std::function<void(Reply)> done,
                         std::remove_cvref_t<Reply>&& reply) {
  if (connection == 0 || state.connections.contains(connection)) {
    answer(state, connection, std::move(done), std::move(reply));
  }
}

// A function that answers the call with success.
std::function<void()> succeed_later(State& state, ConnectionId connection, Done done);

}  // namespace tenace::core
