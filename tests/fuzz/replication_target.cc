// What a member reads from another, and qm.ini.
#include "admin/group_status.h"
#include "fuzz/targets.h"
#include "server/node/link_frames.h"
#include "server/node/qm_ini.h"
#include "server/runtime/census.h"

namespace tenace::fuzz {
namespace {

using Frames = std::vector<std::pair<FrameKind, std::string>>;

Hello sample_hello() {
  return {.group_id = 7, .queue_manager = "QM1", .from = "a", .to = "b", .members = {"a", "b", "c"}};
}

std::pair<Frames, bool> frames_in(std::string_view input, size_t piece) {
  FrameSplitter splitter;
  Frames frames;
  for (size_t at = 0; at < input.size(); at += piece) {
    const Status status =
        splitter.feed(input.substr(at, piece), [&](FrameKind kind, std::string_view payload) {
          frames.emplace_back(kind, payload);
          splitter.trust();
          return true;
        });
    if (!status.ok()) return {frames, false};
  }
  return {frames, true};
}

}  // namespace

void fuzz_link(std::string_view input) {
  const auto whole = frames_in(input, input.size());
  TENACE_CHECK(whole == frames_in(input, 1) && whole == frames_in(input, 7));
  for (const auto& [kind, payload] : whole.first) {
    if (const Result<Hello> hello = decode_hello(payload); hello.ok()) {
      TENACE_CHECK(payload.starts_with(encode_hello(*hello)));
      TENACE_CHECK(check_hello(sample_hello(), *hello).ok() == check_hello(*hello, sample_hello()).ok());
    }
    if (const Result<Json> json = Json::parse(payload); json.ok()) {
      TENACE_CHECK(!restart_report({}, census_from_json(*json), false, 0).empty());
      const std::string view = group_to_json(group_from_json(*json)).dump();
      TENACE_CHECK(view == group_to_json(group_from_json(*Json::parse(view))).dump());
    }
  }
}

std::vector<std::string> link_seeds() {
  std::string stream;
  append_frame(stream, FrameKind::kHello, encode_hello(sample_hello()));
  append_frame(stream, FrameKind::kCensus,
               group_to_json({.instance = "a", .instances = {{"a"}, {"b"}}}).dump());
  append_frame(stream, FrameKind::kCensus, census_to_json({5, false, {{"Q", 1, 2}}}).dump());
  append_frame(stream, FrameKind::kGoodbye, "");
  return {stream};
}

void fuzz_qm_ini(std::string_view input) {
  const Result<QmIni> ini = parse_qm_ini(input, "qm.ini");
  if (!ini.ok() || !ini->group) return;
  const GroupSettings& group = *ini->group;
  TENACE_CHECK(group.find(group.instance) != nullptr && group.members.size() % 2 == 1);
  TENACE_CHECK(!group.key_repository.empty() || !group.local_address.host.empty());
}

std::vector<std::string> qm_ini_seeds() {
  const std::string members = member_stanza("a", {"127.0.0.1", 1}) + member_stanza("b", {"::1", 2}) +
                              member_stanza("c", {"localhost", 3});
  return {local_instance_stanza("a") + members,
          "JWKS:\n IssuerName=i\n KeyFile=k\n Audience=a\n Endpoint=e\n",
          "# note\r\nLog:\r\n LogType=X\r\n" + members + " PeerName=CN=c*\n" + local_instance_stanza("b") +
              " LocalAddress=(9)\n KeyRepository=keys\n CipherSpec=ANY_TLS13\n HeartbeatInterval=500\n"};
}

}  // namespace tenace::fuzz
