#pragma once

#include <string>

#include "engine/state.h"

namespace tenace::core {

// Adds to `work` a copy of the message for each matching subscription, and with MQPMO_RETAIN the retained
// one. Every copy has the publication's persistence. A failure adds nothing. The outcome can be a warning.
Outcome publish(State& state, const Connection& publisher, const Route& route, int32_t options,
                const Message& message, UnitOfWork& work);

// Whether the subscription's topic string, wildcards and selector admit this publication.
bool wants_publication(const State& state, const Object& subscription, const Route& route,
                       const Message& message);

// Adds the subscription's copy to `work`, or to the dead-letter queue if the topic allows that.
Status send_publication(State& state, const Object& subscription, const Route& route, const Message& message,
                        bool is_retained, UnitOfWork& work);

}  // namespace tenace::core
