#include "server/channel_tls.h"

#include "engine/engine.h"

namespace tenace {

std::unique_ptr<Stream> ChannelTls::offer(std::unique_ptr<Stream> stream) {
  return answer_with_optional_tls(std::move(stream), [this](const SessionMade& made) {
    load([made](const Result<TlsContext>& keys) {
      if (!keys.ok()) return made(keys.error());
      if (has_own_certificate(*keys)) return made(TlsSession::answer(*keys));
      made(Error{MQRC_KEY_REPOSITORY_ERROR, "the key repository (SSLKEYR) has no private key"});
    });
  });
}

bool ChannelTls::is_asked_for(const Object& channel) {
  return !channel.text(MQCACH_SSL_CIPHER_SPEC).empty() || !channel.text(MQCACH_SSL_PEER_NAME).empty();
}

void ChannelTls::make_session_for_call(const Object& channel, SessionMade done) {
  const TlsDemands demands{channel.text(MQCACH_SSL_CIPHER_SPEC), channel.text(MQCACH_SSL_PEER_NAME)};
  if (demands.cipher_spec.empty()) {
    return done(Error{MQRC_SSL_CONFIG_ERROR,
                      "the channel has an SSLPEER but no SSLCIPH, so no certificate can match"});
  }
  load([demands, done = std::move(done)](const Result<TlsContext>& keys) {
    done(keys.ok() ? TlsSession::call(*keys, demands) : keys.error());
  });
}

void ChannelTls::load(KeyLoader::Loaded done) {
  const Object& queue_manager = engine_.catalog().queue_manager();
  const auto* suite_b = queue_manager.find(MQIA_SUITE_B_STRENGTH);
  const auto* strengths = suite_b == nullptr ? nullptr : std::get_if<std::vector<int32_t>>(suite_b);
  const bool limits_ciphers =
      queue_manager.number(MQIA_SSL_FIPS_REQUIRED) == MQSSL_FIPS_YES ||
      (strengths != nullptr && !strengths->empty() && strengths->front() != MQ_SUITE_B_NONE);
  if (limits_ciphers || !queue_manager.text(MQCA_SSL_CRL_NAMELIST).empty()) {
    return done(
        Error{MQRC_SSL_CONFIG_ERROR,
              "the queue manager sets SSLCRLNL, SSLFIPS or SUITEB, which Tenace cannot enforce. To use TLS "
              "without that protection, put them back to their defaults"});
  }
  const std::string& named = queue_manager.text(MQCA_SSL_KEY_REPOSITORY);
  const std::string location =
      named.starts_with('/') ? named : paths_.folder + "/" + (named.empty() ? "ssl/key" : named);
  loader_.load(
      {location, queue_manager.text(MQCA_SSL_KEY_REPO_PASSWORD), queue_manager.text(MQCA_CERT_LABEL)},
      std::move(done));
}

}  // namespace tenace
