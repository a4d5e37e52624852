#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/address.h"
#include "server/service.h"

namespace tenace {
class Parts;
}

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
std::unique_ptr<Service> make_web_service(Parts& parts, WebOptions options);

}  // namespace tenace::web
