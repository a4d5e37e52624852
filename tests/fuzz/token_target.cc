#include <cjose/base64.h>

#include <cstdlib>

#include "fuzz/targets.h"
#include "server/access/token_keys.h"
#include "server/access/token_rules.h"

namespace tenace::fuzz {
namespace {

constexpr char kFuzzedIssuerKey[] = R"({"kty":"oct","k":"MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY"})";

std::string token_part(std::string_view bytes) {
  char* text = nullptr;
  size_t length = 0;
  TENACE_CHECK(cjose_base64url_encode(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &text,
                                      &length, nullptr));
  std::string part(text, length);
  std::free(text);
  return part;
}

}  // namespace

// The input serves as a key file, as a token, and as a token's header and claims. None is ever signed.
void fuzz_token(std::string_view input) {
  (void)parse_token_keys(input);
  if (input.empty()) return;
  const TokenIssuers issuers{{"issuer", "keys", "QM1"}};
  const auto read_keys = [](const std::string&) { return Result<std::string>(kFuzzedIssuerKey); };
  const std::string part = token_part(input);
  for (const std::string& token :
       {std::string(input), part + "." + part + ".c2lnbmVk", part + "." + part + "."})
    TENACE_CHECK(verify_token(token, issuers, read_keys, 1000).reason() == MQRC_NOT_AUTHORIZED);
}

std::vector<std::string> token_seeds() {
  return {
      R"({"alg":"HS256","kid":"1","iss":"issuer","aud":["QM1"],"sub":"ann","exp":2000})",
      "e30.e30.A=AA",
      R"({"kty":"oct","k":"A=AA"})",
      R"({"alg":"none","iss":"issuer","aud":"QM1","sub":"ann","exp":2000})",
      std::string(R"({"keys":[{"kty":"RSA","use":"sig","n":"3q2-7w","e":"AQAB"},)") + kFuzzedIssuerKey + "]}",
      ("-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n"
       "-----END PUBLIC KEY-----\n")};
}

}  // namespace tenace::fuzz
