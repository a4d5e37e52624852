#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "auth/principal.h"
#include "base/clock.h"
#include "net/address.h"
#include "server/access/passwords.h"
#include "web/http/message.h"

namespace tenace::web {

// Who makes a request. A login ends when its user is removed or changed.
class Logins {
 public:
  // Runs once, perhaps inside the call.
  using Identified = std::function<void(Result<Principal>)>;

  Logins(const Engine& engine, Passwords& passwords, const Clock& clock, Random& random)
      : engine_(engine), passwords_(passwords), clock_(clock), random_(random) {}

  // By the Authorization header, or else by the cookie.
  void identify(const HttpRequest& request, const Peer& peer, const Identified& done);
  void check_password(const std::string& user, const std::string& password, const Peer& peer,
                      const Identified& done);
  // IBM's name. A browser sends a host's cookies to all its ports, so each console has a name of its own,
  // made from the address that it gives in the header tenace-console.
  static std::string cookie_name(const HttpRequest& request);
  // Returns the value for the cookie.
  std::string begin(const Principal& principal);
  void end(const std::string& cookie);

 private:
  struct Login {
    Principal principal;
    std::string account;  // As it was at the login.
    int64_t end_ms;
  };

  Result<Principal> recall(const std::string& cookie);
  void make_room_for(const std::string& user);

  const Engine& engine_;
  Passwords& passwords_;
  const Clock& clock_;
  Random& random_;
  // By a hash of the cookie, so that the time of a look-up does not give one away.
  std::map<std::string, Login> logins_;
};

}  // namespace tenace::web
