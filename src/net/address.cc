#include "net/address.h"

#include <arpa/inet.h>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace {
namespace {

std::optional<Endpoint> parse_endpoint(std::string_view text) {
  const size_t open = text.find('(');
  Endpoint endpoint{std::string(trim(text.substr(0, open)))};
  if (endpoint.host.empty() || endpoint.host.find_first_of(") \t") != std::string::npos) return std::nullopt;
  if (open == std::string_view::npos) return endpoint;
  if (!text.ends_with(')')) return std::nullopt;
  const auto port = parse_integer(trim(text.substr(open + 1, text.size() - open - 2)));
  if (!port || *port < 1 || *port > UINT16_MAX) return std::nullopt;
  endpoint.port = static_cast<uint16_t>(*port);
  return endpoint;
}

}  // namespace

std::string Endpoint::text() const { return fmt::format("{}({})", host, port); }

Result<std::vector<Endpoint>> parse_connection_name(std::string_view name) {
  std::vector<Endpoint> endpoints;
  for (std::string_view rest = name;;) {
    const size_t comma = rest.find(',');
    const auto endpoint = parse_endpoint(trim(rest.substr(0, comma)));
    if (!endpoint) {
      return Error{MQRC_HOST_NOT_AVAILABLE,
                   fmt::format("'{}' is not a connection name: write host(port), such as localhost(1414)",
                               printable(name))};
    }
    endpoints.push_back(*endpoint);
    if (comma == std::string_view::npos) return endpoints;
    rest.remove_prefix(comma + 1);
  }
}

bool is_loopback_host(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  return host == "localhost" || (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

std::string Peer::text() const {
  return local ? fmt::format("local process {} (user id {})", process_id, user_id) : remote.text();
}

}  // namespace tenace
