#include "channel/tls_rules.h"

#include <fmt/core.h>

#include "base/peer_name.h"
#include "net/cipher_spec.h"

namespace tenace::mca {

std::optional<Refusal> judge_tls(const Object& channel, const Peer& peer) {
  const std::string& cipher_spec = channel.text(MQCACH_SSL_CIPHER_SPEC);
  const std::string& pattern = channel.text(MQCACH_SSL_PEER_NAME);
  if (cipher_spec.empty()) {
    if (peer.tls)
      return Refusal{StatusCode::kCipherMismatch, "AMQ9635", "it uses TLS, but the channel has no SSLCIPH"};
    if (pattern.empty()) return std::nullopt;
    return Refusal{StatusCode::kCipherMismatch, "AMQ9635",
                   "the channel has an SSLPEER but no SSLCIPH, so no certificate can match"};
  }
  if (const auto supported = cipher_lists(cipher_spec); !supported.ok()) {
    return Refusal{StatusCode::kCipherMismatch, "AMQ9635", supported.error().text};
  }
  if (!peer.tls) {
    return Refusal{StatusCode::kCipherMismatch, "AMQ9639",
                   fmt::format("it does not use TLS, but the channel has SSLCIPH({})", cipher_spec)};
  }
  if (!cipher_spec_allows(cipher_spec, peer.tls->cipher)) {
    return Refusal{
        StatusCode::kCipherMismatch, "AMQ9631",
        fmt::format("it uses the cipher {}, but the channel has SSLCIPH({})", peer.tls->cipher, cipher_spec)};
  }
  if (peer.tls->subject.empty()) {
    if (pattern.empty() && channel.find(MQIACH_SSL_CLIENT_AUTH) != nullptr &&
        channel.number(MQIACH_SSL_CLIENT_AUTH) == MQSCA_OPTIONAL) {
      return std::nullopt;
    }
    return Refusal{StatusCode::kBadClientCertificate, "AMQ9637",
                   "it showed no certificate, but the channel has SSLCAUTH(REQUIRED) or an SSLPEER"};
  }
  if (pattern.empty() || peer_name_matches(pattern, peer.tls->subject)) return std::nullopt;
  // The peer may read this text, so it does not give the pattern away.
  const Status valid = check_peer_pattern(pattern);
  return Refusal{StatusCode::kPeerNameMismatch, "AMQ9636",
                 valid.ok() ? fmt::format("its certificate, '{}', does not match the channel's SSLPEER",
                                          peer.tls->subject)
                            : valid.error().text};
}

std::string_view tls_failure_id(Reason reason) {
  switch (reason) {
    case MQRC_SSL_INITIALIZATION_ERROR:
      return "AMQ9633";
    case MQRC_KEY_REPOSITORY_ERROR:
    case MQRC_SSL_CONFIG_ERROR:
      return "AMQ9660";
    case MQRC_UNSUPPORTED_CIPHER_SUITE:
      return "AMQ9635";
    case MQRC_SSL_PEER_NAME_ERROR:
    case MQRC_SSL_PEER_NAME_MISMATCH:
      return "AMQ9636";
    default:
      return "";
  }
}

}  // namespace tenace::mca
