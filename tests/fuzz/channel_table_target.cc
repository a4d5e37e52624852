// JSON channel tables: parsed, then the last entry is looked up.
#include "fuzz/targets.h"
#include "mqi/connection/channel_table.h"

namespace tenace::fuzz {

void fuzz_channel_table(std::string_view input) {
  const auto table = parse_channel_table(input);
  TENACE_CHECK(table.ok() || table.reason() == MQRC_CCDT_URL_ERROR);
  if (!table.ok() || table->empty()) return;
  SeededRandom random(input.size());
  TENACE_CHECK(!choose_channels(*table, table->back().queue_manager, random, 1).empty());
}

std::vector<std::string> channel_table_seeds() {
  return {R"({"channel": [{"name": "APP", "type": "clientConnection", "general": {"maximumMessageLength": 9},
    "clientConnection": {"queueManager": "QM1", "connection": [{"host": "a", "port": 1}]},
    "transmissionSecurity": {"cipherSpecification": "ANY"},
    "connectionManagement": {"clientWeight": 5, "heartbeatInterval": 1, "defaultReconnect": "yes"}}]})"};
}

}  // namespace tenace::fuzz
