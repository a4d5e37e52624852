#include "net/password_seal.h"

#include <algorithm>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/byte_io.h"

namespace tenace {
namespace {

constexpr size_t kSealKeyBytes = 32;
constexpr int kSealTagBytes = 16;
constexpr size_t kLeastSealedBytes = 4 + 256;

unsigned char* octets(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
const unsigned char* octets(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// A host program may use OpenSSL too, and must not find our errors.
std::nullopt_t seal_failure() {
  ERR_clear_error();
  return std::nullopt;
}

// Encrypts or decrypts `text` in place, and makes or checks `tag`. A key serves once, so its nonce is zero.
bool apply_cipher(bool encrypts, std::string_view key, std::string_view context, std::string& text,
                  std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owned(EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* cipher = owned.get();
  const unsigned char nonce[12] = {};
  int length = 0;
  return cipher != nullptr &&
         EVP_CipherInit_ex(cipher, EVP_chacha20_poly1305(), nullptr, octets(key), nonce, encrypts ? 1 : 0) ==
             1 &&
         EVP_CipherUpdate(cipher, nullptr, &length, octets(context), static_cast<int>(context.size())) == 1 &&
         EVP_CipherUpdate(cipher, octets(text), &length, octets(text), static_cast<int>(text.size())) == 1 &&
         (encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, kSealTagBytes, tag.data()) == 1) &&
         EVP_CipherFinal_ex(cipher, octets(text) + length, &length) == 1 &&
         (!encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, kSealTagBytes, tag.data()) == 1);
}

}  // namespace

PasswordSeal::PasswordSeal()
    : key_(EVP_PKEY_Q_keygen(nullptr, nullptr, "X25519"), EVP_PKEY_free), public_key_(kSealKeyBytes, '\0') {}

std::optional<PasswordSeal> PasswordSeal::create() {
  // A host program may still have threads on connections while it exits.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  PasswordSeal seal;
  size_t length = kSealKeyBytes;
  if (!seal.key_ || EVP_PKEY_get_raw_public_key(seal.key_.get(), octets(seal.public_key_), &length) != 1)
    return seal_failure();
  return seal;
}

// The cipher's key. OpenSSL refuses a peer's key that would make the shared secret zero.
std::optional<std::string> PasswordSeal::agree(std::string_view peer_key, std::string_view both_keys) {
  const auto own = std::move(key_);
  const decltype(own) peer(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, octets(peer_key), peer_key.size()),
      EVP_PKEY_free);
  if (!own || !peer) return std::nullopt;
  const std::unique_ptr<EVP_PKEY_CTX, void (*)(EVP_PKEY_CTX*)> exchange(EVP_PKEY_CTX_new(own.get(), nullptr),
                                                                        EVP_PKEY_CTX_free);
  std::string secret(kSealKeyBytes, '\0');
  size_t length = secret.size();
  if (!exchange || EVP_PKEY_derive_init(exchange.get()) != 1 ||
      EVP_PKEY_derive_set_peer(exchange.get(), peer.get()) != 1 ||
      EVP_PKEY_derive(exchange.get(), octets(secret), &length) != 1) {
    return std::nullopt;
  }
  secret += both_keys;
  std::string key(SHA256_DIGEST_LENGTH, '\0');
  if (SHA256(octets(secret), secret.size(), octets(key)) == nullptr) return std::nullopt;
  return key;
}

std::optional<std::string> PasswordSeal::seal(std::string_view server_key, std::string_view context,
                                              std::string_view password) && {
  const std::optional<std::string> key = agree(server_key, public_key_ + std::string(server_key));
  std::string text;
  ByteWriter(text).counted(password);
  text.resize(std::max(text.size(), kLeastSealedBytes));
  std::string tag(kSealTagBytes, '\0');
  if (!key || !apply_cipher(true, *key, context, text, tag)) return seal_failure();
  return tag + text;
}

std::optional<std::string> PasswordSeal::open(std::string_view client_key, std::string_view context,
                                              std::string_view sealed) && {
  const std::optional<std::string> key = agree(client_key, std::string(client_key) + public_key_);
  if (!key || sealed.size() < kSealTagBytes + kLeastSealedBytes) return seal_failure();
  std::string tag(sealed.substr(0, kSealTagBytes));
  std::string text(sealed.substr(kSealTagBytes));
  if (!apply_cipher(false, *key, context, text, tag)) return seal_failure();
  ByteReader in(text);
  const std::string_view password = in.counted();
  return in.ok() ? std::optional(std::string(password)) : std::nullopt;
}

}  // namespace tenace
