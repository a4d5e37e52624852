#include "mqi/connection/dial.h"

#include <algorithm>

#include "base/environment.h"
#include "base/home.h"
#include "base/text.h"
#include "net/tls_stream.h"

namespace tenace {
namespace {

Result<TlsSession> client_tls_session(const ClientChannel& channel, const TlsKeys& keys) {
  if (channel.cipher.empty()) {
    return Error{MQRC_SSL_PEER_NAME_ERROR,
                 "the channel names a peer but no cipher, so no certificate can match"};
  }
  if (keys.asks_for_more) {
    return Error{MQRC_SSL_CONFIG_ERROR,
                 "this library has no FIPS mode, Suite B, limits on ciphers or key sizes, or revocation "
                 "checks over the network"};
  }
  if (keys.repository.empty()) {
    return Error{MQRC_KEY_REPOSITORY_ERROR,
                 "TLS needs a key repository: set MQSSLKEYR to a PEM or PKCS #12 file"};
  }
  TENACE_ASSIGN(
      const TlsContext context,
      KeyRepository().load(keys.repository, keys.password,
                           channel.certificate_label.empty() ? keys.label : channel.certificate_label));
  return TlsSession::call(context, {channel.cipher, channel.peer_pattern, channel.name});
}

}  // namespace

int64_t connect_timeout_ms() {
  constexpr int64_t kUsualSeconds = 20;
  constexpr int64_t kMostSeconds = 3600;
  const int64_t seconds = parse_integer(environment("MQTCPTIMEOUT")).value_or(0);
  return (seconds > 0 ? std::min(seconds, kMostSeconds) : kUsualSeconds) * 1000;
}

Result<std::unique_ptr<BlockingStream>> dial_local(const std::string& queue_manager, bool for_application) {
  TENACE_ASSIGN(const QueueManagerPaths paths, find_queue_manager(queue_manager));
  if (for_application && environment("TENACE_SHARED_MEMORY") != "off") {
    // Whatever is in the way, the plain socket either works or gives the better account of it.
    auto shared = connect_shared(paths.shared_socket(), connect_timeout_ms());
    if (shared.ok()) return shared;
  }
  auto stream = connect_local(paths.socket(), connect_timeout_ms());
  if (stream.reason() != MQRC_Q_MGR_NOT_AVAILABLE) return stream;
  if (connect_local(paths.group_socket(), connect_timeout_ms()).ok()) {
    return Error{MQRC_STANDBY_Q_MGR, "this instance of " + paths.name +
                                         " is a replica; to find the active one: dspmq -o nativeha -x -m " +
                                         paths.name};
  }
  return Error{MQRC_Q_MGR_NOT_AVAILABLE,
               "queue manager " + paths.name + " is not running; start it with: strmqm " + paths.name};
}

Result<std::unique_ptr<BlockingStream>> dial_channel(const ConnectTarget& target, const Endpoint& endpoint,
                                                     int64_t timeout_ms) {
  const ClientChannel& channel = *target.channel;
  if (channel.cipher.empty() && channel.peer_pattern.empty()) return connect_tcp(endpoint, timeout_ms);
  TENACE_ASSIGN(TlsSession session, client_tls_session(channel, target.keys));
  TENACE_ASSIGN(auto stream, connect_tcp(endpoint, timeout_ms));
  return call_over_tls(std::move(stream), std::move(session), timeout_ms);
}

}  // namespace tenace
