#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/address.h"
#include "server/service.h"

namespace tenace {
class EventLoop;
class Executor;
class GroupControl;
class Parts;
}  // namespace tenace

namespace tenace::web {

struct WebOptions {
  std::optional<Endpoint> address;       // For REST, metrics and the console.
  std::string keys;                      // A key repository. With one, `address` speaks HTTPS only.
  bool behind_proxy = false;             // Something in front of `address` provides TLS.
  std::optional<Endpoint> open_metrics;  // For /metrics alone, in plain HTTP and with no login.

  // Fails if passwords would cross a network in the clear.
  Status check() const;
  std::string url() const;  // Of the console.
};

// "127.0.0.1:9443" or "[::1]:9443".
Result<Endpoint> parse_http_address(std::string_view text);

// It listens from the start, and answers only /healthz and the console's files until the queue manager is
// ready.
std::unique_ptr<Service> make_web_service(Parts& parts, const WebOptions& options);
// What a replica has at the same addresses: /healthz, the open metrics, and 503 for the rest.
std::unique_ptr<Service> make_replica_web_service(EventLoop& loop, Executor& executor,
                                                  const std::string& queue_manager, const GroupControl& group,
                                                  const WebOptions& options);

}  // namespace tenace::web
