#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace tenace {

inline constexpr uint16_t kDefaultPort = 1414;

struct Endpoint {
  std::string host;  // A name, or an IPv4 or IPv6 address.
  uint16_t port = kDefaultPort;

  std::string text() const;  // "host(port)"
  bool operator==(const Endpoint&) const = default;
};

// A CONNAME: "host", "host(port)", or several of these with commas between. Never empty. Fails with 2538.
Result<std::vector<Endpoint>> parse_connection_name(std::string_view name);

// "localhost", or a loopback address. It asks no name service.
bool is_loopback_host(const std::string& host);

struct TlsInfo {
  std::string cipher;    // By its name in SSLCIPH.
  std::string protocol;  // "TLSv1.2" or "TLSv1.3".
  // Of the peer's certificate, which was verified, as base/peer_name.h writes them. Empty if it showed none.
  std::string subject;
  std::string issuer;
};

// The other end of a connection, as the kernel reports it.
struct Peer {
  bool local = false;    // A Unix socket.
  uint32_t user_id = 0;  // These three for a Unix socket only.
  uint32_t group_id = 0;
  int32_t process_id = 0;
  Endpoint remote;  // These three for TCP only. An IPv4 peer of an IPv6 listener appears as IPv4.
  Endpoint own;
  bool loopback = false;
  std::optional<TlsInfo> tls;  // Known once the first data has come.

  std::string text() const;  // For log lines.
};

}  // namespace tenace
