#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/home.h"
#include "base/result.h"
#include "base/stanzas.h"
#include "net/address.h"
#include "server/access/token_issuer.h"
#include "server/node/auto_settings.h"

// qm.ini: the settings of one machine's copy of a queue manager, in IBM's stanzas.
namespace tenace {

inline constexpr size_t kMaxIniBytes = size_t{1} << 20;
inline constexpr uint16_t kDefaultReplicationPort = 9414;

struct MemberSettings {
  std::string name;
  Endpoint address;
  std::string peer_name;  // A pattern for its certificate's subject; may be empty.

  bool operator==(const MemberSettings&) const = default;
};

struct GroupSettings {
  std::string instance;                 // One of the members.
  std::vector<MemberSettings> members;  // Three or five, sorted by name.
  Endpoint local_address;               // An empty host is every address.
  std::string key_repository;           // Empty only if every address is on loopback.
  std::string key_password;
  std::string cipher_spec = "ANY";
  int64_t heartbeat_ms = 100;
  int64_t heartbeat_timeout_ms = 1000;
  int64_t retry_ms = 100;

  // Null if there is none of that name.
  const MemberSettings* find(std::string_view name) const;
  std::vector<std::string> names() const;
};

struct QmIni {
  std::optional<GroupSettings> group;  // None for a lone queue manager.
  std::vector<std::string> warnings;   // About settings that have no effect.
  TokenIssuers token_issuers;
  AutoSettings automatic;
};

std::string qm_ini_path(const QueueManagerPaths& paths);

// An error starts with `origin`, and names the line where there is one.
Result<QmIni> parse_qm_ini(std::string_view text, const std::string& origin);
// With the files of its IniConfig. A missing qm.ini is an empty one. A relative path in it is taken from the
// queue manager's folder.
Result<QmIni> read_qm_ini(const QueueManagerPaths& paths);

// The Name of NativeHALocalInstance, even if the rest is incomplete or wrong. Empty if there is none.
std::string configured_instance(const QueueManagerPaths& paths);

// 1 to 48 characters from A-Z a-z 0-9 . _ - / %, so that a host name will do.
bool is_instance_name(std::string_view name);
// "host" or "host(port)".
Result<Endpoint> parse_replication_address(std::string_view text);

std::string local_instance_stanza(const std::string& instance);
std::string member_stanza(const std::string& name, const Endpoint& address);

}  // namespace tenace
