#pragma once

#include <string>
#include <string_view>

#include "engine/state.h"

// The life of a subscription, whether MQSUB or DEFINE SUB made it.
namespace tenace::core {

inline constexpr std::string_view kManagedQueuePrefix = "SYSTEM.MANAGED.";
// No subscription has this name, since a name ends at a NUL.
inline constexpr std::string_view kEndedSubscription{"\0", 1};

bool is_durable(const Object& subscription);
bool is_managed(const Object& subscription);

// Checks a definition, and gives it what the queue manager chooses: its whole topic string, its id and, if it
// is managed, its queue.
Status complete_subscription(State& state, Object& subscription);

// These follow the catalog.
void index_subscription(State& state, const Object& subscription);
void unindex_subscription(State& state, const Object& subscription);

// Fails with 2045 or 2046.
Status check_subscription_close(const State& state, const std::string& name, int32_t options);
// Its handle has closed. A non-durable subscription ends.
void release_subscription(State& state, const std::string& name, ConnectionId holder);
// Does nothing if it has ended already.
void end_subscription(State& state, const std::string& name);
void end_subscriptions_to(State& state, const std::string& queue);

// Ends expired subscriptions, and deletes managed queues that have neither a subscription nor a user.
void sweep_subscriptions(State& state);

}  // namespace tenace::core
