#include "server/channel_tls.h"

#include "engine/engine.h"
#include "net/server_name.h"

namespace tenace {

std::unique_ptr<Stream> ChannelTls::offer(std::unique_ptr<Stream> stream) {
  return answer_with_optional_tls(std::move(stream), [this](std::string_view hello, const SessionMade& made) {
    load(label_asked_for(hello), [made](const Result<TlsContext>& keys) {
      if (!keys.ok()) return made(keys.error());
      if (has_own_certificate(*keys)) return made(TlsSession::answer(*keys));
      made(Error{MQRC_KEY_REPOSITORY_ERROR, "the key repository (SSLKEYR) has no private key"});
    });
  });
}

std::string ChannelTls::label_asked_for(std::string_view hello) const {
  const Object* channel =
      engine_.catalog().find(ObjectType::kChannel, channel_of_server_name(server_name_in(hello)));
  return channel != nullptr ? channel->text(MQCA_CERT_LABEL) : "";
}

bool ChannelTls::is_asked_for(const Object& channel) {
  return !channel.text(MQCACH_SSL_CIPHER_SPEC).empty() || !channel.text(MQCACH_SSL_PEER_NAME).empty();
}

void ChannelTls::make_session_for_call(const Object& channel, SessionMade done) {
  const TlsDemands demands{channel.text(MQCACH_SSL_CIPHER_SPEC), channel.text(MQCACH_SSL_PEER_NAME),
                           channel.name()};
  if (demands.cipher_spec.empty()) {
    return done(Error{MQRC_SSL_CONFIG_ERROR,
                      "the channel has an SSLPEER but no SSLCIPH, so no certificate can match"});
  }
  load(channel.text(MQCA_CERT_LABEL), [demands, done = std::move(done)](const Result<TlsContext>& keys) {
    done(keys.ok() ? TlsSession::call(*keys, demands) : keys.error());
  });
}

void ChannelTls::load(const std::string& label, KeyLoader::Loaded done) {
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
  loaders_.try_emplace(label, executor_)
      .first->second.load({location, queue_manager.text(MQCA_SSL_KEY_REPO_PASSWORD),
                           label.empty() ? queue_manager.text(MQCA_CERT_LABEL) : label},
                          std::move(done));
}

}  // namespace tenace
