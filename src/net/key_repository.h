#pragma once

#include <memory>
#include <string>

#include "base/result.h"

struct ssl_ctx_st;

namespace tenace {

inline constexpr size_t kMaxKeyRepositoryBytes = size_t{4} << 20;

using TlsContext = std::shared_ptr<ssl_ctx_st>;

// The PEM files that SSLKEYR or MQSSLKEYR names: a file, every .pem, .crt and .key file in a folder, or those
// three endings after a stem. They hold at most one private key. The certificate that fits it is this end's
// own, and every certificate is trusted. The system's authorities are not.
//
// A folder may instead be laid out as IBM's image has it. Then keys/LABEL/ is such a folder, and the .crt
// files of the other folders under keys/ and trust/ are trusted too.
//
// A .p12 file, or its stem, may hold several keys, of which a label chooses. Revocation lists are the .crl
// files beside any of these.
class KeyRepository {
 public:
  // Reads the files each time, and parses them again if they have changed. `password` is for an encrypted
  // key. An empty `label` is the first that has a key. Fails with 2381.
  Result<TlsContext> load(const std::string& location, const std::string& password,
                          const std::string& label = "");

 private:
  std::string digest_;  // Of what context_ was made from.
  TlsContext context_;
};

bool has_own_certificate(const TlsContext& context);

// The cause of this thread's last OpenSSL failure, which it then forgets.
std::string take_tls_error();

}  // namespace tenace
