#include "web/logins.h"

#include <sodium.h>

#include <algorithm>

#include "base/text.h"
#include "engine/engine.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr size_t kCookieBytes = 32;

// The one place that decides whether a password is right.
void verify_password(Context&, const std::string&, const std::string&, const Peer&,
                     const Logins::Identified& done) {
  done(Error{MQRC_NOT_AUTHORIZED, "this queue manager has no users"});
}

// Empty if there is no such user.
std::string account_of(const Context& context, const std::string& user) {
  const Object* account = context.engine.catalog().find(ObjectType::kUser, user);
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

}  // namespace

Logins::Logins(Context& context)
    : context_(context), hash_key_(context.random.bytes(crypto_generichash_KEYBYTES)) {
  TENACE_CHECK(sodium_init() >= 0);
}

void Logins::identify(const HttpRequest& request, const Peer& peer, const Identified& done) {
  if (const std::string* header = request.header("authorization")) {
    const std::string credentials = basic_credentials(*header);
    const size_t colon = credentials.find(':');
    if (colon == std::string::npos)
      return done(Error{kNoLogin, "The Authorization header is not valid basic authentication."});
    return check_password(credentials.substr(0, colon), credentials.substr(colon + 1), peer, done);
  }
  const std::optional<std::string> cookie = request.cookie(kLoginCookie);
  if (!cookie) return done(Error{kNoLogin, "The request has no user. 'tenace user add' makes one."});
  const std::optional<Principal> known = recall(cookies_, fingerprint(*cookie));
  known ? done(*known) : done(Error{kNoLogin, "The login has ended."});
}

void Logins::check_password(const std::string& user, const std::string& password, const Peer& peer,
                            const Identified& done) {
  const std::string key = fingerprint(user) + fingerprint(password);
  if (const std::optional<Principal> known = recall(passwords_, key)) return done(*known);
  const std::string account = account_of(context_, user);
  verify_password(
      context_, user, password, peer, [this, key, account, user, done](const Result<Principal>& principal) {
        if (principal.reason() == MQRC_MAX_CONNS_LIMIT_REACHED) return done(principal);
        if (!principal.ok() || account != account_of(context_, user)) {
          return done(Error{kNoLogin, "The user name or the password is wrong."});
        }
        remember(passwords_, key, {*principal, account, context_.clock.steady_ms() + kPasswordMemoryMs});
        done(principal);
      });
}

std::string Logins::begin(const Principal& principal) {
  std::string cookie = to_hex(context_.random.bytes(kCookieBytes));
  remember(cookies_, fingerprint(cookie),
           {principal, account_of(context_, principal.user), context_.clock.steady_ms() + kCookieLifeMs});
  return cookie;
}

void Logins::end(const std::string& cookie) { cookies_.erase(fingerprint(cookie)); }

std::string Logins::fingerprint(std::string_view secret) const {
  std::string hash(crypto_generichash_BYTES, '\0');
  crypto_generichash(as_unsigned(hash), hash.size(), as_unsigned(secret), secret.size(),
                     as_unsigned(hash_key_), hash_key_.size());
  return hash;
}

std::optional<Principal> Logins::recall(Table& table, const std::string& key) {
  const auto found = table.find(key);
  if (found == table.end()) return std::nullopt;
  const Login& login = found->second;
  if (context_.clock.steady_ms() < login.end_ms &&
      login.account == account_of(context_, login.principal.user)) {
    return login.principal;
  }
  table.erase(found);
  return std::nullopt;
}

// A user who logs in over and over pushes out only their own oldest login.
void Logins::remember(Table& table, const std::string& key, Login login) {
  const auto same_user = [&](const Table::value_type& entry) {
    return entry.second.principal.user == login.principal.user;
  };
  const bool user_is_full =
      std::cmp_greater_equal(std::ranges::count_if(table, same_user), kMaxLoginsPerUser);
  if (user_is_full || table.size() >= kMaxLogins) {
    table.erase(std::ranges::min_element(table, {}, [&](const Table::value_type& entry) {
      return std::pair(user_is_full && !same_user(entry), entry.second.end_ms);
    }));
  }
  table.insert_or_assign(key, std::move(login));
}

}  // namespace tenace::web
