#pragma once

#include "catalog/catalog.h"
#include "engine/calls.h"
#include "engine/definitions/guard.h"

// What an MQSUB may ask for, and how its MQSD and a subscription's definition translate.
namespace tenace::core {

inline bool asks(const SubscriptionFields& fields, int32_t options) {
  return (fields.options & options) == options;
}

Status check_subscription_fields(const SubscriptionFields& fields);
// Fails if MQSO_ALTER would change what is fixed for life.
Status check_alterable(const Catalog& catalog, const SubscriptionFields& fields, const Object& existing);

// With what is fixed for life. `topic_string` is the whole one.
Object new_subscription(const SubscriptionFields& fields, const std::string& topic_string,
                        const std::string& id, const std::string& user);
// The rest, but for its destination.
void set_alterable(const SubscriptionFields& fields, Object& subscription);

SubscriptionFields fields_of(const Object& subscription, const SubscriptionFields& asked);

// One that DEFINE SUB made is altered or removed only by an administrator, or by its SUBUSER.
Status check_may_change(Guard& guard, const Principal& principal, const Object& subscription);

}  // namespace tenace::core
