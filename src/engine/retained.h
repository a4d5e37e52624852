#pragma once

#include <functional>
#include <string>

#include "engine/state.h"

// Retained publications are ordinary messages on SYSTEM.RETAINED.PUB.QUEUE, so a restart keeps exactly the
// persistent ones. The MsgId there is a hash of the topic string, and the data starts with the string itself.
namespace tenace::core {

// Replaces the topic's retained publication, as part of `work`. Fails with 2479 and changes nothing.
Status retain(State& state, const std::string& topic, const Message& message, UnitOfWork& work);

// Sends the subscription the retained publications that it matches. `done` gets their number, once durable.
void send_retained(State& state, const std::string& subscription, std::function<void(int32_t)> done);

}  // namespace tenace::core
