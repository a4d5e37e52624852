#include "web/logins.h"

#include <sodium.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/engine.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr char kLoginCookie[] = "LtpaToken2";
constexpr size_t kCookieBytes = 32;
constexpr size_t kCookieSuffixBytes = 6;

// Empty if there is no such user.
std::string account_of(const Engine& engine, const std::string& user) {
  const Object* account = engine.catalog().find(ObjectType::kUser, user);
  return account != nullptr ? account->encode() : "";
}

unsigned char* as_unsigned(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
const unsigned char* as_unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// "user:password", or nothing.
std::string basic_credentials(std::string_view header) {
  constexpr std::string_view kScheme = "basic ";
  if (to_lower(header.substr(0, kScheme.size())) != kScheme) return "";
  header.remove_prefix(kScheme.size());
  std::string plain(header.size(), '\0');
  size_t length = 0;
  const int failed = sodium_base642bin(as_unsigned(plain), plain.size(), header.data(), header.size(), " ",
                                       &length, nullptr, sodium_base64_VARIANT_ORIGINAL);
  return plain.substr(0, failed == 0 ? length : 0);
}

std::string hash_of(std::string_view cookie) {
  std::string hash(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(as_unsigned(hash), as_unsigned(cookie), cookie.size());
  return hash;
}

}  // namespace

void Logins::identify(const HttpRequest& request, const Peer& peer, const Identified& done) {
  if (const std::string* header = request.header("authorization")) {
    const std::string credentials = basic_credentials(*header);
    const size_t colon = credentials.find(':');
    if (colon == std::string::npos)
      return done(Error{kNoLogin, "The Authorization header is not valid basic authentication."});
    return check_password(credentials.substr(0, colon), credentials.substr(colon + 1), peer, done);
  }
  const std::optional<std::string> cookie = request.cookie(cookie_name(request));
  done(cookie ? recall(*cookie) : Error{kNoLogin, "The request has no user. 'tenace user add' makes one."});
}

void Logins::check_password(const std::string& user, const std::string& password, const Peer& peer,
                            const Identified& done) {
  passwords_.check(user, password, peer.remote.host, "an HTTP request from " + peer.remote.host,
                   [done](const Result<Principal>& who) {
                     done(who.reason() == MQRC_NOT_AUTHORIZED
                              ? Error{kNoLogin, "The user name or the password is wrong."}
                              : who);
                   });
}

std::string Logins::cookie_name(const HttpRequest& request) {
  const std::string* console = request.header("tenace-console");
  if (console == nullptr) return kLoginCookie;
  return std::string(kLoginCookie) + "_" + to_hex(hash_of(*console).substr(0, kCookieSuffixBytes));
}

std::string Logins::begin(const Principal& principal) {
  make_room_for(principal.user);
  std::string cookie = to_hex(random_.bytes(kCookieBytes));
  logins_[hash_of(cookie)] = {principal, account_of(engine_, principal.user),
                              clock_.steady_ms() + kCookieLifeMs};
  return cookie;
}

void Logins::end(const std::string& cookie) { logins_.erase(hash_of(cookie)); }

Result<Principal> Logins::recall(const std::string& cookie) {
  if (const auto found = logins_.find(hash_of(cookie)); found != logins_.end()) {
    const Login& login = found->second;
    if (clock_.steady_ms() < login.end_ms && login.account == account_of(engine_, login.principal.user))
      return login.principal;
    logins_.erase(found);
  }
  return Error{kNoLogin, "The login has ended."};
}

// A user who logs in over and over pushes out only their own oldest login.
void Logins::make_room_for(const std::string& user) {
  const auto is_own = [&](const auto& entry) { return entry.second.principal.user == user; };
  const bool user_is_full = std::cmp_greater_equal(std::ranges::count_if(logins_, is_own), kMaxLoginsPerUser);
  if (!user_is_full && logins_.size() < kMaxLogins) return;
  logins_.erase(std::ranges::min_element(logins_, {}, [&](const auto& entry) {
    return std::pair(user_is_full && !is_own(entry), entry.second.end_ms);
  }));
}

}  // namespace tenace::web
