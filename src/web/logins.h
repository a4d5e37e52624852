#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "auth/principal.h"
#include "net/address.h"
#include "server/context.h"
#include "web/http/message.h"

namespace tenace::web {

inline constexpr char kLoginCookie[] = "LtpaToken2";

// Who makes a request. A login ends when its user is removed or changed.
class Logins {
 public:
  using Identified = std::function<void(Result<Principal>)>;

  explicit Logins(Context& context);

  // By the Authorization header, or else by the cookie. `done` runs once, perhaps inside the call.
  void identify(const HttpRequest& request, const Peer& peer, const Identified& done);
  void check_password(const std::string& user, const std::string& password, const Peer& peer,
                      const Identified& done);
  // Returns the value for the cookie.
  std::string begin(const Principal& principal);
  void end(const std::string& cookie);

 private:
  struct Login {
    Principal principal;
    std::string account;  // As it was when the password was checked.
    int64_t end_ms;
  };
  // By a keyed hash of the secret, so that neither memory nor the time of a look-up gives it away.
  using Table = std::map<std::string, Login>;

  std::string fingerprint(std::string_view secret) const;
  std::optional<Principal> recall(Table& table, const std::string& key);
  void remember(Table& table, const std::string& key, Login login);

  Context& context_;
  const std::string hash_key_;
  Table cookies_, passwords_;
};

}  // namespace tenace::web
