#include "server/node/qm_ini.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

std::string members_on(const std::string& host) {
  return member_stanza("c", {host, 3}) + member_stanza("a", {host, 1}) + member_stanza("b", {host, 2});
}

std::string refusal_of(const std::string& text) {
  const Result<QmIni> ini = parse_qm_ini(text, "qm.ini");
  return ini.ok() ? "accepted" : ini.error().text;
}

TEST(QmIni, ReadsRepeatedStanzasAsEditorsSaveThem) {
  const Result<QmIni> ini = parse_qm_ini(
      "\xEF\xBB\xBF#* A comment\r\nLog:\r\n   LogType=REPLICATED\r\n\r\nnativehalocalinstance: \r\n\tname = "
      "mq-1\r\n"
      "NativeHAInstance:\r\n Name=mq-1\r\n ReplicationAddress=one.example\r\n"
      "NativeHAInstance:\r\n Name=mq-0\r\n ReplicationAddress=fd00::1(7)\r\n PeerName=CN=zero\r\n"
      "NativeHAInstance:\r\n ReplicationAddress=two.example (8)\r\n Name=mq-2\r\n"
      "NativeHALocalInstance:\r\n KeyRepository=/keys\r\n KeyRepositoryPassword=a ;b#c:d\r\n "
      "HeartbeatInterval=5000",
      "qm.ini");
  ASSERT_TRUE(ini.ok()) << ini.error().text;
  const GroupSettings& group = *ini->group;
  EXPECT_EQ(group.instance, "mq-1");
  EXPECT_EQ(group.members, (std::vector<MemberSettings>{{"mq-0", {"fd00::1", 7}, "CN=zero"},
                                                        {"mq-1", {"one.example", 9414}},
                                                        {"mq-2", {"two.example", 8}}}));
  EXPECT_EQ(group.local_address, (Endpoint{"", 9414}));
  EXPECT_EQ(group.key_password, "a ;b#c:d");
  EXPECT_EQ(group.heartbeat_timeout_ms, 10'000);
  EXPECT_EQ(ini->warnings, std::vector<std::string>{"qm.ini:2: the stanza Log has no effect"});
}

TEST(QmIni, WithoutKeysItListensOnLoopbackOnly) {
  const std::string local = local_instance_stanza("b"), members = members_on("127.0.0.1");
  EXPECT_EQ(parse_qm_ini(local + members, "")->group->local_address, (Endpoint{"127.0.0.1", 2}));
  EXPECT_EQ(parse_qm_ini(local + "LocalAddress=(9)\n" + members, "")->group->local_address,
            (Endpoint{"127.0.0.1", 9}));
  EXPECT_TRUE(refusal_of(local + "LocalAddress=0.0.0.0\n" + members)
                  .starts_with("qm.ini: 0.0.0.0(2) is not a loopback"));
  EXPECT_TRUE(
      refusal_of(local + members_on("192.0.2.1")).starts_with("qm.ini: 192.0.2.1(1) is not a loopback"));
}

TEST(QmIni, AMistakeIsRefusedWithItsLine) {
  const std::string local = local_instance_stanza("a"), members = members_on("localhost");
  const std::pair<std::string, std::string> cases[] = {
      {"Name=a\n", ":1: expected a heading"},
      {"NativeHALocalInstance\n", ":1: expected a heading"},
      {"[NativeHALocalInstance]\nName=a\n", ":1: expected a heading"},
      {local + "KeyRepository: keys\n" + members, ":3: expected a heading"},
      {local + "KeyRepositry=keys\n" + members, ":3: NativeHALocalInstance has no setting 'KeyRepositry'"},
      {local + "Name=b\n" + members, ":3: this instance is already named a"},
      {local + "CipherSpec=ANY_TLS13\n" + members, ":3: CipherSpec needs a KeyRepository"},
      {local + "HeartbeatInterval=5s\n" + members, ":3: HeartbeatInterval takes milliseconds"},
      {local + "HeartbeatInterval=600\nHeartbeatTimeout=1000\n" + members, ": HeartbeatTimeout must be"},
      {local + "NativeHARecoveryGroup:\n", ":3: Tenace has no stanza NativeHARecoveryGroup"},
      {local + "NativeHAInstance:\nName=a\nName=b\n", ":5: 'Name' does not belong here"},
      {local + "NativeHAInstance:\nName=a # first\n", ":4: 'a # first' is not an instance name"},
      {local + "NativeHAInstance:\nReplicationAddress=mq1:9414\n", ":4: 'mq1:9414' is not an address"},
      {local + "NativeHAInstance:\nName=a\n", ":3: the stanza needs a Name and a ReplicationAddress"},
      {local + members + member_stanza("d", {"localhost", 1}),
       ":12: this repeats the name or the address of a"},
      {local + members + member_stanza("d", {"localhost", 4}),
       ": a group has three or five members, and this names 4"},
      {local, ": a group has three or five members, and this names 0"},
      {members, ": NativeHALocalInstance must give this instance's Name"},
      {local_instance_stanza("A") + members, ": no NativeHAInstance stanza has this instance's name, A"},
      {"SSL:\n AllowedCipherSpecs=X\n", ":2: Tenace cannot enforce AllowedCipherSpecs"},
      {"Log:\n A=" + std::string(kMaxIniLineBytes, 'x'), ":2: the line is longer than"},
  };
  for (const auto& [text, start] : cases) EXPECT_EQ(refusal_of(text).substr(6, start.size()), start) << text;
}

}  // namespace
}  // namespace tenace
