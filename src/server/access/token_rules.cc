#include "server/access/token_rules.h"

#include <cjose/jws.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fmt/core.h>
#include <openssl/err.h>

#include "auth/authority.h"
#include "auth/users.h"
#include "base/json.h"
#include "base/text.h"
#include "server/access/token_keys.h"

namespace tenace {
namespace {

// A token is often used at once, and its issuer's clock may be ahead.
constexpr double kIssuerClockLeadSeconds = 30;
constexpr size_t kMaxShownClaimBytes = 200;

Error bad_token(const std::string& problem) { return {MQRC_NOT_AUTHORIZED, "its token " + problem}; }

std::string shown_claim(std::string_view text) {
  return quote_mqsc(printable(text.substr(0, kMaxShownClaimBytes)));
}

// Of several with one name the last counts, as RFC 7519 asks.
Json claim_named(const Json& claims, std::string_view name) {
  Json found;
  for (const auto& [key, value] : claims.members()) {
    if (key == name) found = value;
  }
  return found;
}

std::string header_text(cjose_jws_t* token, const char* name) {
  const char* text = cjose_header_get(cjose_jws_get_protected(token), name, nullptr);
  return text != nullptr ? text : "";
}

// A key serves only its own family of algorithms, or a public key could pass for a shared secret.
Result<cjose_jwk_kty_t> key_type_for(const std::string& algorithm) {
  const std::string family = algorithm.substr(0, 2), bits = algorithm.substr(family.size());
  if (bits == "256" || bits == "384" || bits == "512") {
    if (family == "RS" || family == "PS") return CJOSE_JWK_KTY_RSA;
    if (family == "ES") return CJOSE_JWK_KTY_EC;
    if (family == "HS") return CJOSE_JWK_KTY_OCT;
  }
  return bad_token(
      fmt::format("has the algorithm {}. It must be signed with RS, PS, ES or HS 256, 384 or 512",
                  shown_claim(algorithm)));
}

Status check_signature(cjose_jws_t* token, const TokenIssuer& issuer, const KeyFileReader& read_keys) {
  const std::string algorithm = header_text(token, "alg"), id = header_text(token, "kid");
  TENACE_ASSIGN(const cjose_jwk_kty_t type, key_type_for(algorithm));
  const std::unique_ptr<char, void (*)(void*)> demands(
      cjose_header_get_raw(cjose_jws_get_protected(token), "crit", nullptr), std::free);
  if (demands) return bad_token("demands extensions (crit) that Tenace does not know");

  const Result<std::string> text = read_keys(issuer.key_file);
  if (!text.ok()) return Error{MQRC_SECURITY_ERROR, text.error().text + ". Check KeyFile in qm.ini"};
  const Result<std::vector<TokenKey>> keys = parse_token_keys(*text);
  if (!keys.ok()) return Error{keys.reason(), issuer.key_file + " " + keys.error().text};
  const bool is_genuine = std::ranges::any_of(*keys, [&](const TokenKey& each) {
    return cjose_jwk_get_kty(each.key.get(), nullptr) == type &&
           (each.algorithm.empty() || each.algorithm == algorithm) &&
           (each.id.empty() || id.empty() || each.id == id) &&
           cjose_jws_verify(token, each.key.get(), nullptr);
  });
  ERR_clear_error();
  if (is_genuine) return {};
  return bad_token(
      fmt::format("is signed by no key in {} ({}, key id {}). If the issuer has new keys, save them there",
                  issuer.key_file, algorithm, shown_claim(id)));
}

Status check_audience(const Json& audience, const std::string& wanted) {
  const auto is_wanted = [&](const Json& name) { return name.text() == wanted; };
  if (is_wanted(audience) || std::ranges::any_of(audience.items(), is_wanted)) return {};
  return bad_token(
      fmt::format("has the audience (aud) {}, not {}. Have the issuer add that, or set Audience "
                  "in qm.ini",
                  shown_claim(audience.dump()), quote_mqsc(wanted)));
}

Status check_lifetime(const Json& start, const Json& end, double now_s) {
  const auto is_number = [](const Json& value) {
    return value.kind() == Json::Kind::kInteger || value.kind() == Json::Kind::kReal;
  };
  if (!is_number(end) || !(start.is_null() || is_number(start)))
    return bad_token("needs an expiry time (exp). That and any nbf must be numbers");
  if (end.real() <= now_s) {
    return Error{MQRC_TOKEN_TIMESTAMP_NOT_VALID,
                 fmt::format("its token expired {:.0f} s ago. Have it get a new one", now_s - end.real())};
  }
  if (start.real() <= now_s + kIssuerClockLeadSeconds) return {};
  return Error{
      MQRC_TOKEN_TIMESTAMP_NOT_VALID,
      fmt::format("its token is not valid for another {:.0f} s. Compare this clock with the issuer's",
                  start.real() - now_s)};
}

Result<std::string> user_in(const Json& claims, const std::string& claim) {
  std::string user = claim_named(claims, claim).text();
  if (const Status valid = check_account_name("user", user); !valid.ok()) {
    return bad_token(fmt::format("has {} in the claim {}, but {}. UserClaim in qm.ini can name another",
                                 shown_claim(user), quote_mqsc(claim), valid.error().text));
  }
  if (user == kAdministrators) return bad_token("names the user mqm, which no token may. Use another name");
  return user;
}

}  // namespace

Result<std::string> verify_token(std::string_view token, const TokenIssuers& issuers,
                                 const KeyFileReader& read_keys, int64_t now_s) {
  if (issuers.empty()) {
    return Error{MQRC_SECURITY_ERROR,
                 "it sent a token, and no issuer is trusted. Add a stanza 'JWKS:' with IssuerName= and "
                 "KeyFile= to qm.ini, and restart the queue manager"};
  }
  const std::string compact(trim(token));
  const Error malformed = bad_token("is not a JSON Web Token that is signed with RS, PS, ES or HS");
  const std::vector<std::string_view> parts = split(compact, '.');
  if (parts.size() != 3 || !std::ranges::all_of(parts, is_base64url)) return malformed;
  const std::unique_ptr<cjose_jws_t, void (*)(cjose_jws_t*)> parsed(
      cjose_jws_import(compact.c_str(), compact.size(), nullptr), cjose_jws_release);
  uint8_t* payload = nullptr;
  size_t length = 0;
  if (!parsed || !cjose_jws_get_plaintext(parsed.get(), &payload, &length, nullptr)) return malformed;
  const Result<Json> claims = Json::parse({reinterpret_cast<const char*>(payload), length});
  if (!claims.ok()) return malformed;

  const std::string name = claim_named(*claims, "iss").text();
  const auto issuer = std::ranges::find(issuers, name, &TokenIssuer::name);
  if (issuer == issuers.end())
    return bad_token(
        fmt::format("has the issuer (iss) {}, which is no IssuerName in qm.ini", shown_claim(name)));
  TENACE_CHECK(!issuer->audience.empty());
  TENACE_TRY(check_signature(parsed.get(), *issuer, read_keys));
  TENACE_TRY(check_audience(claim_named(*claims, "aud"), issuer->audience));
  TENACE_TRY(
      check_lifetime(claim_named(*claims, "nbf"), claim_named(*claims, "exp"), static_cast<double>(now_s)));
  return user_in(*claims, issuer->user_claim);
}

}  // namespace tenace
