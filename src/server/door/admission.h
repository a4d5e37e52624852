#pragma once

#include <functional>
#include <optional>
#include <string>

#include "auth/principal.h"
#include "catalog/object.h"
#include "net/address.h"
#include "wire/flows.h"

// Who may come in, and as whom. auth/entry.h has the rules; this adds passwords, tokens, accounts and the
// log.
namespace tenace {

class Accounts;
class Engine;
class Passwords;
class Tokens;
class TroubleLog;

// All that is known of a connection when it asks to connect.
struct Applicant {
  Peer peer;
  std::string channel;                        // Empty for a local connection.
  UserId asserted;                            // What a client says of itself.
  std::optional<ConnectionAuth> credentials;  // From an MQCSP.
  bool credentials_were_sealed = false;
  std::string application;
  // A command's control call. CONNAUTH never locks the machine's own administrators out of those.
  bool for_control = false;
};

class Admission {
 public:
  Admission(Engine& engine, Accounts& accounts, Passwords& passwords, Tokens& tokens, TroubleLog& trouble)
      : engine_(engine), accounts_(accounts), passwords_(passwords), tokens_(tokens), trouble_(trouble) {}

  bool takes_tokens() const;
  // For each TCP connection, before it is read. The error's text is for the log.
  Status admit_address(const Peer& peer);
  // Establishes the principal, or logs why not and fails with 2035. A network peer is not told why. `done`
  // runs once, on the engine thread, perhaps at once.
  void admit(const Applicant& applicant, std::function<void(Result<Principal>)> done);
  // Looks up the account that admit_partner() will need. `done` runs once, perhaps at once.
  void prepare_partner(const Object& channel, const Peer& peer, const std::string& queue_manager,
                       bool inbound, std::function<void()> done);
  // As whom this end of a message channel puts and gets. The error's text is for the log.
  Result<Principal> admit_partner(const Object& channel, const Peer& peer, const std::string& queue_manager,
                                  bool inbound);

 private:
  class Attempt;

  Engine& engine_;
  Accounts& accounts_;
  Passwords& passwords_;
  Tokens& tokens_;
  TroubleLog& trouble_;
};

}  // namespace tenace
