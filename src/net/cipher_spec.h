#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

// The values of SSLCIPH: the name of one cipher, or an alias such as ANY_TLS12_OR_HIGHER.
namespace tenace {

// The ciphers that a value allows, by OpenSSL's names with colons between them, the best first.
struct CipherLists {
  std::string tls12;
  std::string tls13;
};
// Fails with 2400 for a value that Tenace does not support.
Result<CipherLists> cipher_lists(std::string_view cipher_spec);

// The SSLCIPH name of a cipher that OpenSSL agreed on.
std::string_view cipher_spec_name(std::string_view openssl_name);

// Whether a connection that agreed on the cipher `agreed` satisfies `cipher_spec`.
bool cipher_spec_allows(std::string_view cipher_spec, std::string_view agreed);

}  // namespace tenace
