#include "base/peer_name.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

TEST(PeerName, PatternsSelectByEveryPartThatTheyName) {
  const std::string name = format_peer_name(
      {{"C", "CH"}, {"O", "Bank, Ltd"}, {"OU", "Retail"}, {"OU", "Cards"}, {"CN", "QM1.pay"}, {"ST", "ZH"}});
  EXPECT_EQ(name, "CN=QM1.pay,OU=Retail,OU=Cards,O=Bank\\, Ltd,ST=ZH,C=CH");
  for (const char* pattern : {"CN=QM1.pay", "cn = qm1.PAY ; c=CH,", "CN=QM*", "CN=*pay", "CN=*1.*", "CN=*",
                              "SP=ZH", "O=\"Bank, Ltd\"", "O=Bank\\, Ltd", "OU=Retail", "OU=*,OU=Cards"}) {
    EXPECT_TRUE(peer_name_matches(pattern, name)) << pattern;
  }
  for (const char* pattern : {"CN=QM1", "CN=QM1.pay,C=DE", "CN=pay*", "CN=*QM", "L=*", "O=Bank", "OU=Cards",
                              "OU=*,OU=*,OU=*", "CN=QM1\\*", "CN="}) {
    EXPECT_TRUE(check_peer_pattern(pattern).ok()) << pattern;
    EXPECT_FALSE(peer_name_matches(pattern, name)) << pattern;
  }
}

TEST(PeerName, APatternThatIsNotValidMatchesNothing) {
  for (const char* pattern : {"", " ", "QM1", "XX=QM1", "CN=Q*1", "CN=\"QM1", "CN=QM1\\", "CN=QM1,,C=CH"}) {
    EXPECT_EQ(check_peer_pattern(pattern).reason(), MQRC_SSL_PEER_NAME_ERROR) << pattern;
    EXPECT_FALSE(peer_name_matches(pattern, "CN=QM1,C=CH")) << pattern;
  }
  EXPECT_FALSE(peer_name_matches("CN=*", ""));
}

TEST(PeerName, ACertificatesTextStaysOneValue) {
  using std::string_literals::operator""s;
  for (const std::string& value : {"x,O=Bank"s, "x;O=Bank"s, "x\",O=Bank"s, "x\\"s, "*"s, "x\0"s, "x "s}) {
    const std::string name = format_peer_name({{"CN", value}, {"O", "Other"}});
    EXPECT_FALSE(peer_name_matches("O=Bank", name)) << name;
    EXPECT_FALSE(peer_name_matches("CN=x", name)) << name;
    EXPECT_TRUE(peer_name_matches(name, name) && peer_name_matches("O=Other", name)) << name;
  }
}

}  // namespace
}  // namespace tenace
