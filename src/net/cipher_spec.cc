#include "net/cipher_spec.h"

#include <algorithm>

#include "base/text.h"

namespace tenace {
namespace {

struct Cipher {
  std::string_view name;
  std::string_view openssl_name;

  // OpenSSL keeps the standard names for TLS 1.3 alone.
  bool is_tls13() const { return name == openssl_name; }
};

constexpr Cipher kCiphers[] = {
    {"TLS_AES_256_GCM_SHA384", "TLS_AES_256_GCM_SHA384"},
    {"TLS_CHACHA20_POLY1305_SHA256", "TLS_CHACHA20_POLY1305_SHA256"},
    {"TLS_AES_128_GCM_SHA256", "TLS_AES_128_GCM_SHA256"},
    {"TLS_AES_128_CCM_SHA256", "TLS_AES_128_CCM_SHA256"},
    {"ECDHE_ECDSA_AES_256_GCM_SHA384", "ECDHE-ECDSA-AES256-GCM-SHA384"},
    {"ECDHE_RSA_AES_256_GCM_SHA384", "ECDHE-RSA-AES256-GCM-SHA384"},
    {"ECDHE_ECDSA_AES_128_GCM_SHA256", "ECDHE-ECDSA-AES128-GCM-SHA256"},
    {"ECDHE_RSA_AES_128_GCM_SHA256", "ECDHE-RSA-AES128-GCM-SHA256"},
    {"ECDHE_ECDSA_AES_256_CBC_SHA384", "ECDHE-ECDSA-AES256-SHA384"},
    {"ECDHE_RSA_AES_256_CBC_SHA384", "ECDHE-RSA-AES256-SHA384"},
    {"ECDHE_ECDSA_AES_128_CBC_SHA256", "ECDHE-ECDSA-AES128-SHA256"},
    {"ECDHE_RSA_AES_128_CBC_SHA256", "ECDHE-RSA-AES128-SHA256"},
    {"TLS_RSA_WITH_AES_256_GCM_SHA384", "AES256-GCM-SHA384"},
    {"TLS_RSA_WITH_AES_128_GCM_SHA256", "AES128-GCM-SHA256"},
    {"TLS_RSA_WITH_AES_256_CBC_SHA256", "AES256-SHA256"},
    {"TLS_RSA_WITH_AES_128_CBC_SHA256", "AES128-SHA256"},
};

bool spec_selects(std::string_view cipher_spec, const Cipher& cipher) {
  const std::string spec = to_upper(cipher_spec);
  if (spec == "ANY" || spec == "ANY_TLS12_OR_HIGHER") return true;
  if (spec == "ANY_TLS13" || spec == "ANY_TLS13_OR_HIGHER") return cipher.is_tls13();
  return spec == "ANY_TLS12" ? !cipher.is_tls13() : spec == cipher.name;
}

}  // namespace

Result<CipherLists> cipher_lists(std::string_view cipher_spec) {
  CipherLists lists;
  for (const Cipher& cipher : kCiphers) {
    if (!spec_selects(cipher_spec, cipher)) continue;
    std::string& list = cipher.is_tls13() ? lists.tls13 : lists.tls12;
    list.append(list.empty() ? "" : ":").append(cipher.openssl_name);
  }
  if (!lists.tls12.empty() || !lists.tls13.empty()) return lists;
  return Error{MQRC_UNSUPPORTED_CIPHER_SUITE, "SSLCIPH(" + std::string(cipher_spec) +
                                                  ") is not a cipher of TLS 1.2 or 1.3 that Tenace supports; "
                                                  "ANY_TLS12_OR_HIGHER allows all that are"};
}

std::string_view cipher_spec_name(std::string_view openssl_name) {
  const auto* cipher = std::ranges::find(kCiphers, openssl_name, &Cipher::openssl_name);
  return cipher == std::end(kCiphers) ? openssl_name : cipher->name;
}

bool cipher_spec_allows(std::string_view cipher_spec, std::string_view agreed) {
  const auto* cipher = std::ranges::find(kCiphers, agreed, &Cipher::name);
  return cipher != std::end(kCiphers) && spec_selects(cipher_spec, *cipher);
}

}  // namespace tenace
