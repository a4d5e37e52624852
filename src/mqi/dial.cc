#include "mqi/dial.h"

#include <algorithm>

#include "base/home.h"
#include "base/text.h"
#include "mqi/environment.h"

namespace tenace {

int64_t connect_timeout_ms() {
  constexpr int64_t kUsualSeconds = 20;
  constexpr int64_t kMostSeconds = 3600;
  const int64_t seconds = parse_integer(environment("MQTCPTIMEOUT")).value_or(0);
  return (seconds > 0 ? std::min(seconds, kMostSeconds) : kUsualSeconds) * 1000;
}

Result<std::unique_ptr<BlockingStream>> dial_local(const std::string& queue_manager) {
  TENACE_ASSIGN(const QueueManagerPaths paths, find_queue_manager(queue_manager));
  auto stream = connect_local(paths.socket(), connect_timeout_ms());
  if (stream.reason() != MQRC_Q_MGR_NOT_AVAILABLE) return stream;
  return Error{MQRC_Q_MGR_NOT_AVAILABLE,
               "queue manager " + paths.name + " is not running; start it with: strmqm " + paths.name};
}

Result<std::unique_ptr<BlockingStream>> dial_channel(const ClientChannel& channel, const Endpoint& endpoint) {
  if (!channel.cipher.empty()) {
    return Error{MQRC_SSL_NOT_ALLOWED, "this library cannot make TLS connections"};
  }
  return connect_tcp(endpoint, connect_timeout_ms());
}

}  // namespace tenace
