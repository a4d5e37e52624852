#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_pkey_st;

namespace tenace {

// One end of an exchange that hides one password from whoever watches the network: X25519 with keys that are
// used once, then ChaCha20-Poly1305. Neither end proves who it is, so it is no defence against a peer that
// stands between them.
class PasswordSeal {
 public:
  // None if OpenSSL fails.
  static std::optional<PasswordSeal> create();

  const std::string& public_key() const { return public_key_; }

  // For the client. `context` is not sent: the other end must give the same. The length of the result tells
  // nothing of a password of up to 256 bytes.
  std::optional<std::string> seal(std::string_view server_key, std::string_view context,
                                  std::string_view password) &&;
  // For the server. None unless it was sealed for this very key and context.
  std::optional<std::string> open(std::string_view client_key, std::string_view context,
                                  std::string_view sealed) &&;

 private:
  PasswordSeal();
  std::optional<std::string> agree(std::string_view peer_key, std::string_view both_keys);

  std::unique_ptr<evp_pkey_st, void (*)(evp_pkey_st*)> key_;
  std::string public_key_;
};

}  // namespace tenace
