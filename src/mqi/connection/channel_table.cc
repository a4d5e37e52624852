#include "mqi/connection/channel_table.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "net/address.h"

namespace tenace {
namespace {

Error table_error(const std::string& problem) { return {MQRC_CCDT_URL_ERROR, "channel table: " + problem}; }

Result<int32_t> table_number(const Json& group, std::string_view key, int32_t usual, int64_t least,
                             int64_t most) {
  const Json& value = group[key];
  if (value.is_null()) return usual;
  if (value.kind() != Json::Kind::kInteger || value.integer() < least || value.integer() > most) {
    return table_error(std::string(key) + " must be a whole number from " + std::to_string(least) + " to " +
                       std::to_string(most));
  }
  return static_cast<int32_t>(value.integer());
}

Result<std::string> table_text(const Json& group, std::string_view key) {
  const Json& value = group[key];
  if (!value.is_null() && value.kind() != Json::Kind::kText)
    return table_error(std::string(key) + " must be text");
  return std::string(trim(value.text()));
}

Result<std::string> table_addresses(const Json& list) {
  std::string connection_name;
  for (const Json& address : list.items()) {
    TENACE_ASSIGN(const std::string host, table_text(address, "host"));
    TENACE_ASSIGN(const int32_t port, table_number(address, "port", kDefaultPort, 1, UINT16_MAX));
    if (host.empty()) return table_error("a connection has no host");
    connection_name +=
        (connection_name.empty() ? "" : ",") + Endpoint{host, static_cast<uint16_t>(port)}.text();
  }
  if (connection_name.empty()) return table_error("a channel has no clientConnection.connection list");
  return connection_name;
}

Result<int32_t> table_reconnect(const Json& management) {
  TENACE_ASSIGN(const std::string text, table_text(management, "defaultReconnect"));
  const std::string choice = to_upper(text);
  if (choice.empty() || choice == "NO") return MQRCN_NO;
  if (choice == "YES") return MQRCN_YES;
  if (choice == "QUEUEMANAGER" || choice == "QMGR") return MQRCN_Q_MGR;
  if (choice == "DISABLED") return MQRCN_DISABLED;
  return table_error("defaultReconnect must be yes, no, queueManager or disabled");
}

// Methods that Tenace lacks are never agreed on, as if the other end lacked them.
std::vector<int32_t> table_compressions(const Json& names) {
  using Method = std::pair<std::string_view, int32_t>;
  constexpr Method kMethods[] = {
      {"NONE", MQCOMPRESS_NONE}, {"ZLIBFAST", MQCOMPRESS_ZLIBFAST}, {"ZLIBHIGH", MQCOMPRESS_ZLIBHIGH}};
  std::vector<int32_t> methods;
  for (const Json& name : names.items()) {
    const Method* known = std::ranges::find(kMethods, to_upper(trim(name.text())), &Method::first);
    if (known != std::end(kMethods)) methods.push_back(known->second);
  }
  return methods;
}

bool names_an_exit(const Json& exits) {
  const auto is_named = [](const Json& exit) { return !trim(exit["name"].text()).empty(); };
  return is_named(exits["security"]) || std::ranges::any_of(exits["send"].items(), is_named) ||
         std::ranges::any_of(exits["receive"].items(), is_named);
}

Result<ChannelTableEntry> table_entry(const Json& definition) {
  constexpr int64_t kMaxHeartbeatSeconds = 999999;
  constexpr int64_t kMaxWeight = 99;
  const Json& client = definition["clientConnection"];
  const Json& management = definition["connectionManagement"];
  const Json& security = definition["transmissionSecurity"];
  ChannelTableEntry entry;
  ClientChannel& channel = entry.channel;
  TENACE_ASSIGN(channel.name, table_text(definition, "name"));
  if (!is_object_name(channel.name, MQ_CHANNEL_NAME_LENGTH)) {
    return table_error("'" + printable(channel.name) + "' is not a channel name");
  }
  // A mistake here must not turn TLS off.
  if (!security.is_null() && security.kind() != Json::Kind::kObject) {
    return table_error("transmissionSecurity must be an object");
  }
  channel.compressions = table_compressions(definition["compression"]["message"]);
  channel.has_exits = names_an_exit(definition["exits"]);
  TENACE_ASSIGN(channel.cipher, table_text(security, "cipherSpecification"));
  TENACE_ASSIGN(channel.peer_pattern, table_text(security, "certificatePeerName"));
  TENACE_ASSIGN(channel.certificate_label, table_text(security, "certificateLabel"));
  TENACE_ASSIGN(entry.queue_manager, table_text(client, "queueManager"));
  TENACE_ASSIGN(channel.connection_name, table_addresses(client["connection"]));
  TENACE_ASSIGN(channel.max_message_bytes, table_number(definition["general"], "maximumMessageLength",
                                                        channel.max_message_bytes, 0, kMaxMessageBytes));
  TENACE_ASSIGN(channel.heartbeat_seconds, table_number(management, "heartbeatInterval",
                                                        channel.heartbeat_seconds, 0, kMaxHeartbeatSeconds));
  TENACE_ASSIGN(channel.conversations, table_number(management, "sharingConversations", channel.conversations,
                                                    0, channel.conversations));
  TENACE_ASSIGN(entry.weight, table_number(management, "clientWeight", 0, 0, kMaxWeight));
  TENACE_ASSIGN(const std::string affinity, table_text(management, "affinity"));
  entry.has_affinity = to_upper(affinity) != "NONE";
  if (entry.has_affinity && !affinity.empty() && to_upper(affinity) != "PREFERRED")
    return table_error("affinity must be preferred or none");
  TENACE_ASSIGN(channel.default_reconnect, table_reconnect(management));
  return entry;
}

}  // namespace

Result<std::string> channel_table_path(const std::string& location) {
  std::string_view rest = location;
  if (!rest.starts_with("file:")) {
    if (rest.find("://") == std::string_view::npos) return location;
    return table_error("only a path or a file: URL can name it, not " + printable(location));
  }
  for (const std::string_view prefix : {"file:", "//localhost", "//"}) {
    if (rest.starts_with(prefix)) rest.remove_prefix(prefix.size());
  }
  std::string path;
  while (!rest.empty()) {
    const auto escaped = rest[0] == '%' && rest.size() >= 3 ? from_hex(rest.substr(1, 2)) : std::nullopt;
    path += escaped ? std::string_view(*escaped) : rest.substr(0, 1);
    rest.remove_prefix(escaped ? 3 : 1);
  }
  return path;
}

Result<std::vector<ChannelTableEntry>> parse_channel_table(std::string_view json) {
  const Result<Json> document = Json::parse(json);
  if (!document.ok()) return table_error(document.error().text + " (only the JSON form is supported)");
  const Json& definitions = (*document)["channel"];
  if (definitions.kind() != Json::Kind::kArray) return table_error("it has no \"channel\" list");
  std::vector<ChannelTableEntry> table;
  for (const Json& definition : definitions.items()) {
    TENACE_ASSIGN(const std::string type, table_text(definition, "type"));
    if (!type.empty() && to_upper(type) != "CLIENTCONNECTION") continue;
    TENACE_ASSIGN(table.emplace_back(), table_entry(definition));
  }
  return table;
}

Result<std::vector<ChannelTableEntry>> load_channel_table(const std::string& location) {
  TENACE_ASSIGN(const std::string path, channel_table_path(location));
  // Not blocking, so that a pipe in the table's place cannot hang MQCONN.
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return table_error("cannot open " + printable(path));
  std::string text;
  char block[8192];
  ssize_t count = 0;
  while (text.size() <= kMaxChannelTableBytes && (count = read(file, block, sizeof block)) > 0) {
    text.append(block, static_cast<size_t>(count));
  }
  close(file);
  if (count < 0) return table_error("cannot read " + printable(path));
  if (text.size() > kMaxChannelTableBytes) return table_error(printable(path) + " is longer than 4 MiB");
  return parse_channel_table(text);
}

std::vector<ClientChannel> choose_channels(std::vector<ChannelTableEntry> table,
                                           std::string_view queue_manager, Random& random,
                                           uint64_t process_seed) {
  std::erase_if(table, [&](const ChannelTableEntry& entry) { return entry.queue_manager != queue_manager; });
  std::ranges::stable_sort(table, {}, [](const ChannelTableEntry& entry) { return entry.channel.name; });
  std::vector<ClientChannel> chosen;
  int64_t total_weight = 0;
  for (const ChannelTableEntry& entry : table) {
    if (entry.weight == 0) chosen.push_back(entry.channel);
    total_weight += entry.weight;
  }
  SeededRandom same_again(process_seed);
  const auto draws_afresh = [](const ChannelTableEntry& entry) {
    return entry.weight > 0 && !entry.has_affinity;
  };
  Random& draws = std::ranges::any_of(table, draws_afresh) ? random : same_again;
  while (total_weight > 0) {
    auto ticket = static_cast<int64_t>(draws.below(total_weight));
    auto drawn = table.begin();
    while ((ticket -= drawn->weight) >= 0) ++drawn;
    chosen.push_back(drawn->channel);
    total_weight -= std::exchange(drawn->weight, 0);
  }
  return chosen;
}

}  // namespace tenace
