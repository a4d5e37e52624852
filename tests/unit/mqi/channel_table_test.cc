#include "mqi/connection/channel_table.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

std::string table_with(const std::string& members) {
  return R"({"channel": [{"name": "APP", "clientConnection": {"queueManager": "QM1", "connection": [)"
         R"({"host": "a"}, {"host": "::1", "port": 1500}]})" +
         members + "}]}";
}

TEST(ChannelTable, ReadsAChannelWithItsDefaultsAfterAByteOrderMark) {
  const auto table = parse_channel_table(
      "\xEF\xBB\xBF" + table_with(R"(, "connectionManagement": {"defaultReconnect": "yes"})"));
  ASSERT_TRUE(table.ok()) << table.error().text;
  const ClientChannel& channel = table->at(0).channel;
  EXPECT_EQ(channel.connection_name, "a(1414),::1(1500)");
  EXPECT_EQ(channel.heartbeat_seconds, 300);
  EXPECT_EQ(channel.default_reconnect, MQRCN_YES);
}

TEST(ChannelTable, AMistakeIsNeverReadAsADefault) {
  for (const char* members :
       {R"(, "transmissionSecurity": "ANY")", R"(, "transmissionSecurity": {"cipherSpecification": 1})",
        R"(, "general": {"maximumMessageLength": "4M"})",
        R"(, "connectionManagement": {"clientWeight": 100})",
        R"(, "connectionManagement": {"defaultReconnect": "often"})"}) {
    EXPECT_EQ(parse_channel_table(table_with(members)).reason(), MQRC_CCDT_URL_ERROR) << members;
  }
  EXPECT_EQ(load_channel_table("/dev/zero").reason(), MQRC_CCDT_URL_ERROR);
  EXPECT_EQ(load_channel_table("ftp://localhost/table.json").reason(), MQRC_CCDT_URL_ERROR);
}

TEST(ChannelTable, WeightZeroComesFirstAndTheRestAreDrawnByWeight) {
  const std::vector<ChannelTableEntry> table = {{"G", 9, true, {"HEAVY"}},
                                                {"G", 0, true, {"B"}},
                                                {"OTHER", 0, true, {"X"}},
                                                {"G", 1, true, {"LIGHT"}},
                                                {"G", 0, true, {"A"}}};
  SeededRandom random(1);
  int heavy_first = 0;
  for (int round = 0; round < 1000; ++round) {
    const std::vector<ClientChannel> order = choose_channels(table, "G", random, random.next());
    ASSERT_EQ(order.size(), 4U);
    ASSERT_EQ(order[0].name + order[1].name, "AB");
    heavy_first += order[2].name == "HEAVY" ? 1 : 0;
  }
  EXPECT_NEAR(heavy_first, 900, 40);
}

TEST(Mqserver, AChannelNameMayHoldSlashes) {
  const ClientChannel channel = *parse_mqserver("A/B/tcp/host(1), other");
  EXPECT_EQ(channel.name, "A/B");
  EXPECT_EQ(channel.connection_name, "host(1), other");
}

}  // namespace
}  // namespace tenace
