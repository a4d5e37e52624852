#pragma once

#include <functional>
#include <optional>
#include <string>

#include "auth/principal.h"
#include "net/address.h"
#include "server/context.h"
#include "wire/flows.h"

// Who may come in, and as whom.
namespace tenace {

// For each TCP connection, before it is read.
Status admit_address(const Context& context, const Peer& peer);

// What the operator must know about who can use a listener, to follow its name; empty if there is nothing.
std::string listener_warning(const Context& context);

// All that is known of a connection when it asks to connect.
struct Applicant {
  Peer peer;
  std::string channel;                        // Empty for a local connection.
  UserId asserted;                            // What a client says of itself.
  std::optional<ConnectionAuth> credentials;  // From an MQCSP.
};

// Establishes the principal, or fails with 2035. `done` runs once, on the engine thread, perhaps at once.
void admit(Context& context, const Applicant& applicant, std::function<void(Result<Principal>)> done);

}  // namespace tenace
