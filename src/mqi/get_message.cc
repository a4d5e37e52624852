#include "mqi/get_message.h"

namespace tenace {
namespace {

Status check_versions(const MQMD& md, const MQGMO& gmo) {
  constexpr int32_t kGroupMatches = MQMO_MATCH_GROUP_ID | MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET;
  const bool in_order = has_option(gmo.Options, MQGMO_LOGICAL_ORDER);
  if (in_order && gmo.Version < MQGMO_VERSION_2) return Error{MQRC_WRONG_GMO_VERSION};
  if (has_option(gmo.MatchOptions, MQMO_MATCH_MSG_TOKEN) && gmo.Version < MQGMO_VERSION_3) {
    return Error{MQRC_WRONG_GMO_VERSION};
  }
  if ((in_order || has_option(gmo.MatchOptions, kGroupMatches)) && md.Version < MQMD_VERSION_2) {
    return Error{MQRC_WRONG_MD_VERSION};
  }
  return {};
}

Result<GotMessage> try_get_message(MqiSession& session, MQHOBJ handle, MQMD& md, MQGMO& gmo, int32_t room) {
  TENACE_ASSIGN(const auto object, session.find_object(handle));
  TENACE_TRY(check_versions(md, gmo));
  // Only a channel limits the buffer itself.
  if (session.link().agreed().channel.empty()) room = std::min<int32_t>(room, kMaxMessageBytes);
  GetCall call = make_get_call(*object, md, gmo, room);
  const bool may_join = has_option(gmo.Options, MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT);
  const CallResult completion =
      session.call(call, object.get(), may_join ? CallEffect::kJoinsWork : CallEffect::kRepeatable);
  TENACE_TRY(completion);
  if (has_option(gmo.Options, MQGMO_UNLOCK)) return GotMessage{completion};

  const bool joined =
      has_option(gmo.Options, MQGMO_SYNCPOINT) || (may_join && call.md.Persistence == MQPER_PERSISTENT);
  if (joined && completion.reason != MQRC_TRUNCATED_MSG_FAILED) session.note_work();
  call.md.Version = md.Version;
  md = call.md;
  call.gmo.Version = gmo.Version;
  call.gmo.Options = gmo.Options;
  call.gmo.MsgHandle = gmo.MsgHandle;
  gmo = call.gmo;
  gmo.ReturnedLength = static_cast<MQLONG>(call.data.size());
  return GotMessage{completion, call.data, call.length};
}

}  // namespace

GotMessage get_message(MqiSession& session, MQHOBJ handle, MQMD& md, MQGMO& gmo, int32_t room) {
  Result<GotMessage> got = try_get_message(session, handle, md, gmo, room);
  return got.ok() ? std::move(*got) : GotMessage{got.error()};
}

GetCall make_get_call(const OpenObject& object, const MQMD& md, const MQGMO& gmo, int32_t room) {
  GetCall call;
  call.handle = object.opened.handle;
  call.md = md;
  call.gmo = gmo;
  call.length = room;
  return call;
}

}  // namespace tenace
