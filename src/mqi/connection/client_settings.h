#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mqi/connection/target.h"

namespace tenace {

inline constexpr size_t kMaxClientIniBytes = size_t{1} << 20;

// The waits of a reconnection.
struct ReconnectTimers {
  struct Delay {
    int64_t fixed_ms, random_ms;
  };

  int64_t timeout_ms = 1'800'000;
  std::vector<Delay> delays;  // The last one repeats. With none, the library chooses.
};

// What a client takes from mqclient.ini and from its environment, which wins.
struct ClientSettings {
  std::string server;  // As MQSERVER.
  std::string table_url, table_folder, table_file;
  std::optional<int32_t> default_reconnect;  // MQRCN_*.
  ReconnectTimers timers;
  TlsKeys keys;

  bool names_table() const { return !(table_url + table_folder + table_file).empty(); }
  // A path or a URL. Without any setting, AMQCLCHL.TAB in Tenace's home.
  std::string table_location() const;
};

// Both fail with 2012, and name the line.
Result<ClientSettings> parse_client_ini(std::string_view text);
// The file is MQCLNTCF, or else the first mqclient.ini in the current folder, Tenace's home and the user's.
Result<ClientSettings> load_client_settings();

}  // namespace tenace
