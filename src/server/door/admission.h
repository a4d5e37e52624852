#pragma once

#include <functional>
#include <optional>
#include <string>

#include "auth/principal.h"
#include "catalog/object.h"
#include "net/address.h"
#include "server/context.h"
#include "wire/flows.h"

// Who may come in, and as whom. auth/entry.h has the rules; this adds passwords, accounts and the log.
namespace tenace {

// For each TCP connection, before it is read. The error's text is for the log.
Status admit_address(const Context& context, const Peer& peer);

// All that is known of a connection when it asks to connect.
struct Applicant {
  Peer peer;
  std::string channel;                        // Empty for a local connection.
  UserId asserted;                            // What a client says of itself.
  std::optional<ConnectionAuth> credentials;  // From an MQCSP.
  // A command's control call. CONNAUTH never locks the machine's own administrators out of those.
  bool for_control = false;
};

// Establishes the principal, or logs why not and fails with 2035. A network peer is not told why. `done` runs
// once, on the engine thread, perhaps at once.
void admit(Context& context, const Applicant& applicant, std::function<void(Result<Principal>)> done);

// As whom this end of a message channel puts and gets. The error's text is for the log.
Result<Principal> admit_partner(const Context& context, const Object& channel, const Peer& peer,
                                const std::string& queue_manager, bool inbound);

}  // namespace tenace
