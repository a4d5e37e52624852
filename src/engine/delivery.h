#pragma once

#include <string_view>

#include "engine/state.h"

// Placing a finished message on the queue at the end of a route.
namespace tenace::core {

// Fails with 2031.
Status check_queue_manager_length(const State& state, size_t length);

// Adds the message to `work`, behind an MQXQH if the route is remote and in segments if it allows that and
// needs it, with the reports and triggers that its arrival causes. A failure adds nothing.
Status deliver(State& state, const Route& route, const Message& message, UnitOfWork& work);

// The same for a message that the queue manager sends by name.
Status deliver_to(State& state, std::string_view queue, std::string_view queue_manager,
                  const Message& message, UnitOfWork& work);

// The same, but a message that cannot be delivered goes to the dead-letter queue. Fails if that fails too.
Status deliver_or_dead_letter(State& state, std::string_view queue, std::string_view queue_manager,
                              const Message& message, UnitOfWork& work);

// Puts a message that was meant for `queue` on the dead-letter queue. A failure keeps the reason of `cause`.
Status dead_letter(State& state, const Error& cause, std::string_view queue, std::string_view queue_manager,
                   const Message& message, UnitOfWork& work);

}  // namespace tenace::core
