#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cmqxc.h>

#include "base/result.h"
#include "message/message.h"

namespace tenace {

// A client-connection channel, from MQSERVER, an MQCD or a channel table.
struct ClientChannel {
  std::string name;
  std::string connection_name;  // "host(port)", or several with commas between them.
  int32_t max_message_bytes = kMaxMessageBytes;
  int32_t heartbeat_seconds = 300;
  std::string cipher;        // Not empty asks for TLS.
  std::string peer_pattern;  // SSLPEER.
  int32_t default_reconnect = MQRCN_NO;
  std::vector<int32_t> compressions;  // MQCOMPRESS_*, by preference.
  std::string certificate_label;
  bool has_exits = false;
  int32_t conversations = 999'999'999;  // SHARECNV. The queue manager's counts too.

  bool operator==(const ClientChannel&) const = default;
};

struct Credentials {
  std::string user;
  std::string secret;  // The password, or the token.
  int32_t type = MQCSP_AUTH_USER_ID_AND_PWD;
};

// From an MQSCO, or else the client's settings.
struct TlsKeys {
  std::string repository;
  std::string password;
  std::string label;
  bool asks_for_more = false;  // For FIPS, Suite B, OCSP or LDAP, which the library cannot give.

  bool operator==(const TlsKeys&) const = default;
};

// Where to connect, and as whom.
struct ConnectTarget {
  std::string queue_manager;             // Empty for the default one, or for whichever a channel reaches.
  std::optional<ClientChannel> channel;  // None for a local connection.
  std::optional<Credentials> credentials;
  std::string application;  // Empty for the program's name.
  int32_t options = 0;      // MQCNO_*.
  TlsKeys keys;
};

// "CHANNEL/TCP/host(port)", as in the variable MQSERVER. Fails with 2058.
Result<ClientChannel> parse_mqserver(std::string_view text);

}  // namespace tenace
