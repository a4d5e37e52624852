#include "server/access/token_keys.h"

#include <algorithm>

#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/json.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr size_t kLeastRsaBits = 2048;
constexpr size_t kLeastSecretBits = 256;

Error bad_key_file(std::string problem) { return {MQRC_SECURITY_ERROR, std::move(problem)}; }

// Null for null.
std::shared_ptr<cjose_jwk_t> own_key(cjose_jwk_t* key) {
  return key != nullptr ? std::shared_ptr<cjose_jwk_t>(key, cjose_jwk_release) : nullptr;
}

bool is_strong(const cjose_jwk_t* key) {
  const cjose_jwk_kty_t type = cjose_jwk_get_kty(key, nullptr);
  return cjose_jwk_get_keysize(key, nullptr) >=
         (type == CJOSE_JWK_KTY_RSA ? kLeastRsaBits : kLeastSecretBits);
}

// Big-endian, and at least `width` bytes. Empty if the key has no such part.
std::vector<uint8_t> key_part(const EVP_PKEY* key, const char* name, int width = 0) {
  BIGNUM* number = nullptr;
  if (EVP_PKEY_get_bn_param(key, name, &number) != 1) return {};
  std::vector<uint8_t> bytes(std::max(width, BN_num_bytes(number)));
  BN_bn2binpad(number, bytes.data(), static_cast<int>(bytes.size()));
  BN_free(number);
  return bytes;
}

std::shared_ptr<cjose_jwk_t> as_web_key(const EVP_PKEY* key) {
  if (key == nullptr) return nullptr;
  if (EVP_PKEY_is_a(key, "RSA") == 1) {
    auto e = key_part(key, OSSL_PKEY_PARAM_RSA_E), n = key_part(key, OSSL_PKEY_PARAM_RSA_N);
    const cjose_jwk_rsa_keyspec parts{.e = e.data(), .elen = e.size(), .n = n.data(), .nlen = n.size()};
    return own_key(cjose_jwk_create_RSA_spec(&parts, nullptr));
  }
  char curve_name[64];
  if (EVP_PKEY_get_group_name(key, curve_name, sizeof curve_name, nullptr) != 1) return nullptr;
  for (const cjose_jwk_ec_curve curve : {CJOSE_JWK_EC_P_256, CJOSE_JWK_EC_P_384, CJOSE_JWK_EC_P_521}) {
    if (OBJ_sn2nid(curve_name) != curve) continue;
    const int width = (EVP_PKEY_get_bits(key) + 7) / 8;
    auto x = key_part(key, OSSL_PKEY_PARAM_EC_PUB_X, width),
         y = key_part(key, OSSL_PKEY_PARAM_EC_PUB_Y, width);
    const cjose_jwk_ec_keyspec parts{
        .crv = curve, .x = x.data(), .xlen = x.size(), .y = y.data(), .ylen = y.size()};
    return own_key(cjose_jwk_create_EC_spec(&parts, nullptr));
  }
  return nullptr;
}

std::shared_ptr<cjose_jwk_t> key_in_pem_block(std::string_view label, const unsigned char* der, long length) {
  if (label == PEM_STRING_X509) {
    const std::unique_ptr<X509, void (*)(X509*)> certificate(d2i_X509(nullptr, &der, length), X509_free);
    return certificate ? as_web_key(X509_get0_pubkey(certificate.get())) : nullptr;
  }
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(
      label == PEM_STRING_PUBLIC ? d2i_PUBKEY(nullptr, &der, length) : nullptr, EVP_PKEY_free);
  return as_web_key(key.get());
}

std::vector<TokenKey> keys_in_pem(std::string_view text) {
  const std::unique_ptr<BIO, int (*)(BIO*)> in(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
                                               BIO_free);
  std::vector<TokenKey> keys;
  char *label = nullptr, *headers = nullptr;
  unsigned char* der = nullptr;
  long length = 0;
  while (in && keys.size() <= kMaxTokenKeys && PEM_read_bio(in.get(), &label, &headers, &der, &length) == 1) {
    keys.push_back({key_in_pem_block(label, der, length)});
    OPENSSL_free(label);
    OPENSSL_free(headers);
    OPENSSL_free(der);
  }
  return keys;
}

std::shared_ptr<cjose_jwk_t> key_in_json(const Json& key) {
  const std::string& type = key["kty"].text();
  Json checked = Json::object({{"kty", type}, {"crv", key["crv"].text()}});
  for (const std::string_view part : split(type == "RSA" ? "n e" : type == "EC" ? "x y" : "k", ' ')) {
    const std::string& padded = key[part].text();
    const std::string value = padded.substr(0, padded.find_last_not_of('=') + 1);
    if (!is_base64url(value)) return nullptr;
    checked.set(part, value);
  }
  const std::string text = checked.dump();
  return own_key(cjose_jwk_import(text.data(), text.size(), nullptr));
}

std::vector<TokenKey> keys_in_json(const Json& file) {
  std::vector<TokenKey> keys;
  for (const Json& key : file["keys"].is_null() ? std::vector{file} : file["keys"].items()) {
    if (keys.size() > kMaxTokenKeys) break;
    if (!key["use"].is_null() && key["use"].text() != "sig") continue;
    keys.push_back({key_in_json(key), key["kid"].text(), key["alg"].text()});
  }
  return keys;
}

}  // namespace

bool is_base64url(std::string_view text) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  return !text.empty() && text.size() % 4 != 1 && text.find_first_not_of(kAlphabet) == std::string_view::npos;
}

Result<std::vector<TokenKey>> parse_token_keys(std::string_view text) {
  const Result<Json> json = Json::parse(text);
  std::vector<TokenKey> keys = json.ok() ? keys_in_json(*json) : keys_in_pem(text);
  ERR_clear_error();
  if (!json.ok() && keys.empty())
    return bad_key_file("is neither valid JSON nor PEM. Save the issuer's keys again, as UTF-8");
  if (keys.size() > kMaxTokenKeys) return bad_key_file(fmt::format("has more than {} keys", kMaxTokenKeys));
  std::erase_if(keys, [](const TokenKey& each) { return !each.key || !is_strong(each.key.get()); });
  if (!keys.empty()) return keys;
  return bad_key_file(fmt::format(
      "has no key that will do: a public RSA key of {} bits or more, a public key on P-256, P-384 or P-521, "
      "or a shared secret of {} bits or more",
      kLeastRsaBits, kLeastSecretBits));
}

}  // namespace tenace
